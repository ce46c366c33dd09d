from django.db import models
from django.utils import timezone

from judging.models.run import Destination, Run
from judging.models.task import Task
from workbench.accounts.models import Project


class Pool(models.Model):
    """The top results of runs on one snapshot. Its items follow from the runs and the current pack."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="pools")
    baseline = models.ForeignKey(Run, models.CASCADE, related_name="+")
    runs = models.ManyToManyField(Run, related_name="pools")
    depth = models.PositiveIntegerField()
    is_open = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]


class KnownAnswer(models.Model):
    """A destination that an editor wants judged, whether or not a ranker found it."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="known_answers")
    destination = models.ForeignKey(Destination, models.CASCADE, related_name="+", db_index=False)
    by = models.CharField(max_length=150)
    created_at = models.DateTimeField(default=timezone.now)
