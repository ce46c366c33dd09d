from django.db import models

from judging.models.judgment import Reviewer
from judging.models.permanent import Permanent
from judging.models.run import Destination
from judging.models.task import Task


class Snippet(models.Model):
    """Text that some ranker showed under a result, without its markup. It names no run."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="snippets", db_index=False)
    destination = models.ForeignKey(Destination, models.CASCADE, related_name="+", db_index=False)
    text = models.TextField()
    key = models.CharField(max_length=16, unique=True)
    checked = models.BooleanField(default=False)
    misleading = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["task", "destination"], name="snippets_of_result"),
            models.Index(fields=["task", "key"], condition=models.Q(checked=False), name="snippets_to_check"),
        ]


class SnippetCheck(Permanent):
    """A reviewer's word on a snippet. Their last one counts."""

    snippet = models.ForeignKey(Snippet, models.CASCADE, related_name="checks")
    reviewer = models.ForeignKey(Reviewer, models.CASCADE, related_name="+")
    misleading = models.BooleanField(null=True)  # Null takes back what they said before.
    reason = models.TextField(blank=True)
