from django.db import models

from judging.models import Task
from judging.models.permanent import Permanent


class Diagnosis(Permanent):
    """A person's word on why a task fails. The task's last one stands in every report."""

    class Kind(models.TextChoices):
        CONTENT = "content", "Content: nothing answers the task"
        RETRIEVAL = "retrieval", "Retrieval: this reader's search does not surface it"
        PRESENTATION = "presentation", "Presentation: it is shown, but people pass it over"
        NONE = "", "None, or no longer a failure"

    task = models.ForeignKey(Task, models.CASCADE, related_name="diagnoses")
    kind = models.CharField(max_length=20, choices=Kind, blank=True)
    note = models.TextField(blank=True)
    by = models.CharField(max_length=150)
