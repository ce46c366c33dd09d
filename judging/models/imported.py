from typing import Any

from django.db import models

from judging.models.permanent import Permanent
from workbench.accounts.models import Project


class Import(Permanent):
    """One file that went in."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    kind = models.CharField(max_length=20)
    file_name = models.TextField()
    digest = models.CharField(max_length=64)
    by = models.CharField(max_length=150, blank=True)
    summary = models.TextField(blank=True)
    # The IDs of the packs, snapshots, runs and known answers that it made. Its grades point to it instead.
    # `confirmed` lists the grades of earlier files that it repeats, and `excluded` what it changed of each task's.
    made = models.JSONField(default=dict)
    withdrawn_at = models.DateTimeField(null=True)
    withdrawn_by = models.CharField(max_length=150, blank=True)


class Standing(models.Manager):
    """Leaves out the rows of withdrawn imports, which are kept but count nowhere."""

    def get_queryset(self) -> Any:
        return super().get_queryset().filter(withdrawn=False)
