from django.db import models

from judging.models.permanent import Permanent
from judging.models.snapshot import Snapshot
from judging.models.task import Task
from workbench.accounts.models import Project


class Destination(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, db_index=False)
    doc = models.TextField()
    anchor = models.TextField(blank=True)
    # True while `doc` is only the address of a result that matches no document.
    by_address = models.BooleanField(default=False)
    # What results said of it, for when no snapshot does.
    url = models.TextField(blank=True)
    title = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "doc", "anchor"], name="one_destination")]

    def __str__(self) -> str:
        return f"{self.doc}#{self.anchor}" if self.anchor else self.doc


class Run(Permanent):
    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    name = models.CharField(max_length=200)
    version = models.PositiveIntegerField()
    # Null until the project has a snapshot.
    snapshot = models.ForeignKey(Snapshot, models.CASCADE, null=True, related_name="runs")
    settings = models.JSONField(default=dict)
    # For a captured run: its `latency` in milliseconds, and the `drift` of the engine's content from the snapshot's.
    observed = models.JSONField(default=dict)
    has_urls = models.BooleanField(default=False)
    has_snippets = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "name", "version"], name="one_run_per_version")]

    def __str__(self) -> str:
        return self.name if self.version == 1 else self.reference

    @property
    def reference(self) -> str:
        """The name that always means this version."""
        return f"{self.name}@{self.version}"


class RankedList(models.Model):
    """A run's complete answer to one request. A request that failed has no row."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="lists", db_index=False)
    request = models.CharField(max_length=32)
    # Tells apart the lists of tasks that make the same request.
    task = models.ForeignKey(Task, models.CASCADE, null=True, related_name="+", db_index=False)
    # Destination IDs as little-endian 64-bit integers, best first; negated where one is repeated.
    destinations = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["run", "request"], name="list_by_request")]


class RawHits(models.Model):
    """A list's request and hits as they came, so that destinations can be worked out again."""

    ranked_list = models.OneToOneField(RankedList, models.CASCADE, related_name="raw")
    query = models.TextField()
    reader = models.JSONField()
    # One [doc, url, anchor, title, snippet] per hit.
    hits = models.JSONField()
