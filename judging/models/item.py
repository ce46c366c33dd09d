from django.db import models
from django.db.models import F, Q

from judging.models.run import Destination
from judging.models.snapshot import UNCHECKED, Document
from judging.models.task import Task
from workbench.accounts.models import Project


class State(models.IntegerChoices):
    UNJUDGED = 0, "unjudged"
    STALE = 1, "stale"
    PARTIAL = 2, "partial"
    DISPUTED = 3, "disputed"
    SETTLED = 4, "settled"


class Item(models.Model):
    """A task under its conditions, a destination, and that destination's content. It names no run."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="items", **UNCHECKED)
    task = models.ForeignKey(Task, models.CASCADE, related_name="items", db_index=False)
    basis = models.PositiveIntegerField()
    destination = models.ForeignKey(Destination, models.CASCADE, related_name="items", db_index=False)
    digest = models.CharField(max_length=32, blank=True)
    document = models.ForeignKey(Document, models.CASCADE, null=True, related_name="+", **UNCHECKED)
    # Random. It is the only ID that leaves the server, and the only order that items are shown in.
    key = models.CharField(max_length=16)

    # Set by `domain.reviewing.items`.
    current = models.BooleanField(default=False)  # It belongs to the current pack and the newest snapshot.
    queued = models.BooleanField(default=False)  # An open pool holds it.
    needed = models.PositiveSmallIntegerField(default=1)
    is_check = models.BooleanField(default=False)  # Every reviewer is asked, and compared with its ruling.

    # Set by `domain.reviewing.states`.
    state = models.PositiveSmallIntegerField(choices=State, default=State.UNJUDGED.value)
    grade = models.PositiveSmallIntegerField(null=True)  # The grade in force.
    highest = models.PositiveSmallIntegerField(null=True)  # In a dispute, the highest grade given.
    wanted = models.PositiveSmallIntegerField(default=1)  # Reviews still to come.
    flagged = models.BooleanField(default=False)
    unsure = models.BooleanField(default=False)  # Someone could not tell, and no editor has answered.
    contested = models.BooleanField(default=False)  # A judgment made after the ruling differs from it.
    ruling_count = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["task", "destination", "basis", "digest"], name="judged_once"),
            models.UniqueConstraint(fields=["key"], name="one_item_per_key"),
            models.CheckConstraint(
                condition=Q(state__lte=State.STALE, grade=None) | Q(state__gt=State.STALE, grade__isnull=False),
                name="unjudged_is_not_zero",
            ),
            models.CheckConstraint(condition=Q(highest=None) | Q(highest__gt=F("grade")), name="disputes_differ"),
        ]
        indexes = [
            models.Index(fields=["project", "state", "current", "task", "queued"], name="items_by_state"),
            models.Index(fields=["project"], condition=Q(digest=""), name="unfrozen_items"),
            models.Index(fields=["project"], condition=Q(is_check=True), name="check_items"),
            models.Index(fields=["task", "key"], condition=Q(queued=True, wanted__gt=0), name="queue"),
            models.Index(
                fields=["project"], condition=Q(flagged=True) | Q(unsure=True) | Q(contested=True), name="for_editors"
            ),
        ]

    @property
    def pair(self) -> tuple[int, int]:
        """What it shares with the items that stand for the same result on other content or conditions."""
        return self.task_id, self.destination_id
