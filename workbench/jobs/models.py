from django.db import models
from django.utils import timezone

from workbench.accounts.models import Project


class Job(models.Model):
    """Work that takes too long for a request."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    UNFINISHED = (State.WAITING, State.RUNNING)

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    title = models.TextField()
    by = models.CharField(max_length=150, blank=True)
    work = models.CharField(max_length=200)  # The dotted name of a function.
    arguments = models.JSONField()
    onward = models.TextField(blank=True)  # The page where its result is.
    created_at = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=10, choices=State, default=State.WAITING.value)
    # Rises at each start. Only the latest attempt may store a result.
    attempt = models.PositiveIntegerField(default=0)
    interruptions = models.PositiveIntegerField(default=0)
    stage = models.TextField(blank=True)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)  # 0 while it is not known.
    summary = models.TextField(blank=True)
    notes = models.JSONField(default=list)

    class Meta:
        indexes = [models.Index(fields=["state"], name="jobs_by_state")]

    @property
    def is_unfinished(self) -> bool:
        return self.state in self.UNFINISHED


class Step(models.Model):
    """A part of a job that is over, such as one query or one page. It is not done again unless it failed."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="steps")
    name = models.TextField()
    value = models.TextField()  # JSON, or if it failed, why.
    failed = models.BooleanField(default=False)


class Output(models.Model):
    """What a job worked out for a page. Safe to throw away with the job."""

    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    value = models.TextField()  # JSON.


class Upload(models.Model):
    """A file on its way in. It is kept in the database so that a worker on any machine can read it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    name = models.TextField()
    size = models.PositiveBigIntegerField()
    details = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)


class Chunk(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="chunks")
    data = models.BinaryField()
