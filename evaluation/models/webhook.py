from django.db import models
from django.db.models import Q
from django.utils import timezone

from workbench.accounts.models import Project


class Event(models.TextChoices):
    POOL_JUDGED = "pool.judged", "A pool is fully judged"
    VERDICT_CHANGED = "verdict.changed", "A comparison's verdict changes"


class Webhook(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="webhooks")
    url = models.TextField()
    events = models.JSONField()
    secret = models.CharField(max_length=100)  # Signing needs it whole, so it cannot be kept as a hash.
    is_on = models.BooleanField(default=True)
    by = models.CharField(max_length=150)
    created_at = models.DateTimeField(default=timezone.now)


class Watch(models.Model):
    """What a project looked like when its webhooks last heard of it."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="watch")
    mark = models.TextField()  # Differs after anything that could change the rest.
    pools = models.JSONField(default=dict)  # By ID: waiting, judged or closed.
    verdicts = models.JSONField(default=dict)  # By the comparison's ID.
    rests_until = models.DateTimeField(default=timezone.now)


class Delivery(models.Model):
    """One event on its way to one webhook."""

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    message_id = models.CharField(max_length=40)
    event = models.CharField(max_length=40)
    body = models.TextField()  # JSON, byte for byte as it is signed.
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(null=True)  # Null once it is delivered or given up.
    attempts = models.PositiveSmallIntegerField(default=0)
    delivered_at = models.DateTimeField(null=True)
    outcome = models.TextField(blank=True)  # Of the last attempt.

    class Meta:
        indexes = [models.Index(fields=["due_at"], condition=Q(due_at__isnull=False), name="deliveries_due")]
