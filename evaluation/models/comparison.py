from django.db import models
from django.utils import timezone

from evaluation.models.policy import Policy
from judging.models import Pool, Run, Task
from judging.models.permanent import Permanent
from workbench.accounts.models import Project


class Comparison(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="comparisons")
    baseline = models.ForeignKey(Run, models.CASCADE, related_name="+")
    candidate = models.ForeignKey(Run, models.CASCADE, related_name="+")
    # The version that it began under.
    policy = models.ForeignKey(Policy, models.CASCADE, related_name="comparisons")
    pool = models.ForeignKey(Pool, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["baseline", "candidate"], name="one_comparison_per_pair")]


class Reveal(Permanent):
    """A lead unsealed these holdout tasks for one comparison."""

    comparison = models.ForeignKey(Comparison, models.CASCADE, related_name="reveals")
    tasks = models.ManyToManyField(Task, related_name="reveals")
    by = models.CharField(max_length=150)
