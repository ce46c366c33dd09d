from django.db import models

from evaluation.models.comparison import Comparison
from evaluation.models.policy import Policy
from judging.models.permanent import Permanent
from workbench.accounts.models import Project


class Decision(Permanent):
    """A lead signed ship or hold. This row holds what lists and trends show; the rest is in its `Archive`."""

    class Choice(models.TextChoices):
        SHIP = "ship"
        HOLD = "hold"

    project = models.ForeignKey(Project, models.CASCADE, related_name="decisions")
    comparison = models.ForeignKey(Comparison, models.CASCADE, related_name="decisions")
    policy = models.ForeignKey(Policy, models.CASCADE, related_name="+")  # The version that it was judged under.
    choice = models.CharField(max_length=10, choices=Choice)
    verdict = models.CharField(max_length=10)
    override = models.BooleanField()
    by = models.CharField(max_length=150)
    reason = models.TextField()
    pack = models.PositiveIntegerField()
    headline = models.TextField()
    difference = models.FloatField()
    interval_low = models.FloatField()
    interval_high = models.FloatField()
    fingerprint = models.CharField(max_length=64, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.CheckConstraint(condition=~models.Q(reason=""), name="decisions_have_reasons")]


class Archive(Permanent):
    """A decision's record and bundle, byte for byte as they were signed."""

    decision = models.OneToOneField(Decision, models.CASCADE, related_name="archive")
    record = models.TextField()  # JSON. PostgreSQL's own type would reorder the keys.
    bundle = models.BinaryField()
