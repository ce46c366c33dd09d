"""Setting webhooks up and sending to them, signed as the Standard Webhooks specification says."""

import hmac
import logging
import random
import secrets
import time
from base64 import b64decode, b64encode
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import urlsplit

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import Min
from django.utils import timezone

from evaluation.domain.webhooks import outbox, watching
from evaluation.models import Delivery, Watch, Webhook
from workbench.accounts import audit
from workbench.accounts.models import Project
from workbench.errors import Refused
from workbench.reach import CallFailed, Reach

PREFIX = "whsec_"
TEST = "webhook.test"
GONE = 410
MOST_WEBHOOKS, AT_ONCE, DEADLINE, MOST_BYTES = 10, 8, 15, 1_000_000
HOUR = 3600
WAITS = (5, 300, 1800, 2 * HOUR, 5 * HOUR, 10 * HOUR, 14 * HOUR, 20 * HOUR, 24 * HOUR)  # Seconds, after each failure.
LOG_KEPT_FOR = timedelta(days=30)


@dataclass(frozen=True)
class Attempt:
    outcome: str
    status: int = 0  # 0 if there was no reply.
    wait: float = 0  # Seconds that the receiver asked for.

    @property
    def succeeded(self) -> bool:
        return 200 <= self.status < 300


def add_webhook(project: Project, url: str, events: list[str], by: str) -> Webhook:
    _check_address(url)
    if project.webhooks.count() >= MOST_WEBHOOKS:
        raise Refused(f"A project has at most {MOST_WEBHOOKS} webhooks. Remove one first.")
    _begin_watching(project)
    secret = PREFIX + b64encode(secrets.token_bytes(32)).decode()
    with transaction.atomic():
        webhook = project.webhooks.create(url=url, events=events, secret=secret, by=by)
        audit.note(project, by, "webhook", f"Added {_named(webhook)}, for {', '.join(events)}.")
    return webhook


@transaction.atomic
def remove_webhook(webhook: Webhook) -> None:
    audit.note(webhook.project, None, "webhook", f"Removed {_named(webhook)}.")
    webhook.delete()


def switch(webhook: Webhook, is_on: bool, by: str = "") -> None:
    """A webhook that is off misses what happens meanwhile."""
    if is_on:
        _begin_watching(webhook.project)
    with transaction.atomic():
        if Webhook.objects.filter(pk=webhook.pk, is_on=not is_on).update(is_on=is_on):
            audit.note(webhook.project, by, "webhook", f"Switched {_named(webhook)} {'on' if is_on else 'off'}.")


def _named(webhook: Webhook) -> str:
    """By its host alone: some receivers keep their secret in the path."""
    return f"webhook {webhook.pk} to {urlsplit(webhook.url).hostname}"


def _begin_watching(project: Project) -> None:
    if not project.webhooks.filter(is_on=True).exists():
        watching.begin(project)


def _check_address(url: str) -> None:
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError as error:
        raise Refused(f"The address cannot be read: {error}.") from None
    if parts.scheme not in ("http", "https") or not parts.hostname or not url.isprintable() or " " in url:
        raise Refused("Give an address that starts with https:// or http://, and has no spaces.")
    if parts.username is not None:
        raise Refused("Leave the user name and password out of the address. The signature shows who is calling.")
    Reach.of_server().addresses(parts.hostname, port or 443)


def signature(secret: str, message_id: str, timestamp: int, body: str) -> str:
    key, signed = b64decode(secret.removeprefix(PREFIX)), f"{message_id}.{timestamp}.{body}"
    return "v1," + b64encode(hmac.digest(key, signed.encode(), "sha256")).decode()


def send_test(webhook: Webhook) -> Delivery:
    """Send at once, and only once."""
    delivery = outbox.address(webhook, TEST, {}, due_at=None)
    _record(delivery, _post(delivery))
    return delivery


def send_again(delivery: Delivery) -> None:
    """Start the attempts afresh, under the same ID."""
    Delivery.objects.filter(pk=delivery.pk, due_at=None).update(due_at=timezone.now(), attempts=0, delivered_at=None)


def notify() -> None:
    """Look for news and send what is due, unless another process is doing so."""
    outbox.NOTIFIER.run(_notify)


def _notify() -> None:
    for watch in outbox.stirred():
        _look(watch)
    _send_due()
    Delivery.objects.filter(due_at=None, created_at__lt=timezone.now() - LOG_KEPT_FOR).delete()


def _look(watch: Watch) -> None:
    try:
        watching.look(watch)
    except (OperationalError, InterfaceError):
        raise
    except Exception:  # One project must not silence the others.
        logging.getLogger(__name__).exception("cannot watch project %s", watch.project.slug)
        rests_until = timezone.now() + timedelta(seconds=watching.LONGEST_REST)
        Watch.objects.filter(pk=watch.pk).update(rests_until=rests_until)


def _send_due() -> None:
    """Each webhook's oldest first. One that fails is left until the next time, so that it delays no other for long."""
    failed: set[int] = set()
    with ThreadPoolExecutor(AT_ONCE) as threads:
        while True:
            oldest = outbox.due().exclude(webhook__in=failed).values("webhook").annotate(first=Min("pk"))
            batch = list(Delivery.objects.filter(pk__in=oldest.values("first")).select_related("webhook"))
            if not batch:
                return
            for delivery, attempt in zip(batch, threads.map(_post, batch), strict=True):
                _record(delivery, attempt)
                if not attempt.succeeded:
                    failed.add(delivery.webhook_id)


def _post(delivery: Delivery) -> Attempt:
    from workbench.outbound import Caller  # It is slow to load, and most servers never call out.

    webhook, now = delivery.webhook, int(time.time())
    headers = {
        "Content-Type": "application/json",
        "webhook-id": delivery.message_id,
        "webhook-timestamp": str(now),
        "webhook-signature": signature(webhook.secret, delivery.message_id, now, delivery.body),
    }
    status = 0
    try:
        with Caller(Reach.of_server(), deadline=DEADLINE, most_bytes=MOST_BYTES) as caller:
            reply = caller.call("POST", webhook.url, headers=headers, content=delivery.body.encode())
        status = reply.status
        reply.checked()
    except CallFailed as error:
        return Attempt(str(error).replace("\0", ""), status, error.wait or 0)
    return Attempt(f"The reply was {status}.", status)


@transaction.atomic
def _record(delivery: Delivery, attempt: Attempt) -> None:
    now, tries_on = timezone.now(), delivery.due_at is not None and delivery.attempts < len(WAITS)
    delivery.due_at, delivery.outcome = None, attempt.outcome
    if attempt.succeeded:
        delivery.delivered_at = now
    elif attempt.status == GONE:
        switch(delivery.webhook, False, "the receiver")
        delivery.outcome += " That asks for no more, so the webhook was switched off."
    elif tries_on:
        wait = max(WAITS[delivery.attempts] * random.uniform(1, 1.1), min(attempt.wait, WAITS[-1]))
        delivery.due_at = now + timedelta(seconds=wait)
    delivery.attempts += 1
    # Not `save`: a lead may have removed the webhook meanwhile.
    changed = {name: getattr(delivery, name) for name in ("due_at", "outcome", "delivered_at", "attempts")}
    Delivery.objects.filter(pk=delivery.pk).update(**changed)
