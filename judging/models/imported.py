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
