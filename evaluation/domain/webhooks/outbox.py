"""What webhooks have to be told, and starting the process that tells them.

Every worker imports this, so it loads nothing that scores or calls out.
"""

import json
import secrets
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from evaluation.domain.changes import mark_of
from evaluation.models import Delivery, Event, Watch, Webhook
from workbench.accounts.models import Project
from workbench.jobs.errands import Errand

NOTIFIER = Errand(0, "notify")


def stirred() -> Iterator[Watch]:
    """The watches of projects that have a webhook, and have changed."""
    listening = Webhook.objects.filter(project=OuterRef("project"), project__archived_at=None, is_on=True)
    rested = Watch.objects.filter(Exists(listening), rests_until__lte=timezone.now()).select_related("project")
    return (watch for watch in rested if watch.mark != mark_of(watch.project))


def due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(due_at__lte=timezone.now(), webhook__is_on=True, webhook__project__archived_at=None)


def announce(project: Project, event: Event, data: dict[str, Any]) -> None:
    for webhook in project.webhooks.filter(is_on=True):
        if event in webhook.events:
            address(webhook, event, data, due_at=timezone.now())


def address(webhook: Webhook, event: str, data: dict[str, Any], *, due_at: datetime | None) -> Delivery:
    now = timezone.now()
    payload = {"type": event, "timestamp": now.isoformat(), "data": {"project": webhook.project.slug, **data}}
    return webhook.deliveries.create(
        message_id=f"msg_{secrets.token_hex(16)}", event=event, body=json.dumps(payload), created_at=now, due_at=due_at
    )


def attend() -> None:
    """A chore."""
    NOTIFIER.start_if(lambda: due().exists() or any(stirred()))
