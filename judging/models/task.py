import hashlib
import json
from typing import Any

from django.db import models

from judging.formats.records import READER_CONDITIONS
from judging.models.permanent import Permanent
from workbench.accounts.models import Project

# What the ranker is told about the reader; with the acceptance condition, what a grade is given under.
CONDITIONS = ("acceptance", *READER_CONDITIONS)
DETAILS = (*CONDITIONS, "queries", "groups", "critical", "holdout", "volume")


class Task(models.Model):
    """A reader's need, as the current pack states it. `TaskVersion` keeps what earlier packs said."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="tasks")
    case_id = models.TextField()
    queries = models.JSONField(default=list)
    acceptance = models.TextField(blank=True)
    version = models.TextField(blank=True)
    role = models.TextField(blank=True)
    locale = models.TextField(blank=True)
    filters = models.TextField(blank=True)
    groups = models.JSONField(default=list)
    critical = models.BooleanField(default=False)
    holdout = models.BooleanField(default=False)
    volume = models.FloatField(default=0.0)
    # Document IDs that are dropped from its lists as a run is stored.
    excluded = models.JSONField(default=list)
    retired = models.BooleanField(default=False)
    # The pack that brought in the present conditions. A rewording that keeps the grades leaves it alone.
    basis = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "case_id"], name="one_task_per_case_id"),
            models.CheckConstraint(condition=~models.Q(critical=True, holdout=True), name="one_mark_per_task"),
        ]
        indexes = [models.Index(fields=["project", "-critical", "id"], name="tasks_in_queue_order")]

    def values(self, names: tuple[str, ...]) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}

    @property
    def reader(self) -> dict[str, str]:
        """The reader conditions that are set."""
        return {name: value for name, value in self.values(READER_CONDITIONS).items() if value}

    def request(self, query: str) -> str:
        """The key of the ranked list that answers this query for this task's reader."""
        return request_key(query, self.reader)


def request_key(query: str, reader: dict[str, str]) -> str:
    return hashlib.blake2b(json.dumps([query, sorted(reader.items())]).encode(), digest_size=16).hexdigest()


class Pack(Permanent):
    project = models.ForeignKey(Project, models.CASCADE, related_name="packs")
    number = models.PositiveIntegerField()
    by = models.CharField(max_length=150, blank=True)
    summary = models.TextField()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_pack_per_number")]


class TaskVersion(Permanent):
    """A task as one pack changed it. A pack consists of each task's last version up to that pack."""

    pack = models.ForeignKey(Pack, models.CASCADE, related_name="changes")
    task = models.ForeignKey(Task, models.CASCADE, related_name="versions")
    basis = models.PositiveIntegerField()
    retired = models.BooleanField()
    details = models.JSONField()
