"""What webhooks have to be told, and starting the process that tells them.

Every worker imports this, so it loads nothing that scores or calls out.
"""

import json
import secrets
import subprocess
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet, Sum
from django.utils import timezone

from evaluation.models import Delivery, Event, Reveal, Watch, Webhook
from workbench.accounts.models import Project
from workbench.jobs.locks import holding
from workbench.jobs.worker import launch

NOTIFIER = 0  # The lock of a job number that no job has.
_started: list[subprocess.Popen] = []


def mark_of(project: Project) -> str:
    """The revision follows tasks and grades. The rest is what can change a pool or a verdict without it."""
    project.refresh_from_db(fields=["revision"])
    pools = project.pools.aggregate(Count("pk"), Max("pk"), open=Sum("pk", filter=Q(is_open=True)))
    comparisons = project.comparisons.aggregate(Count("pk"), Max("pk"))
    reveals = Reveal.objects.filter(comparison__project=project).count()
    return str([project.revision, *pools.values(), *comparisons.values(), reveals, project.snapshots.count()])


def stirred() -> Iterator[Watch]:
    """The watches of projects that have a webhook, and have changed."""
    listening = Webhook.objects.filter(project=OuterRef("project"), is_on=True)
    rested = Watch.objects.filter(Exists(listening), rests_until__lte=timezone.now()).select_related("project")
    return (watch for watch in rested if watch.mark != mark_of(watch.project))


def due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(due_at__lte=timezone.now(), webhook__is_on=True)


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
    """A chore. Reports and slow receivers get a process of their own, so that they hold up no request and no job."""
    _started[:] = [process for process in _started if process.poll() is None]
    if not _started and (due().exists() or any(stirred())):
        with holding(NOTIFIER) as is_free:
            pass
        if is_free:
            _started.append(launch("notify"))
