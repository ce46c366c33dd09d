from django.db import models

from judging.models.permanent import Permanent
from workbench.accounts.models import Project


class Policy(Permanent):
    project = models.ForeignKey(Project, models.CASCADE, related_name="policies")
    version = models.PositiveIntegerField()
    # Every key of `scoring.rules.Rules`, so that a later change of defaults changes no policy.
    settings = models.JSONField()
    by = models.CharField(max_length=150, blank=True)

    class Meta:
        ordering = ["version"]
        constraints = [models.UniqueConstraint(fields=["project", "version"], name="one_policy_per_version")]
