"""The audit log: who did what in a project, and when. Entries are added, and never changed.

A lead who also judges may read it, so an entry holds no grade, reason or result, and never a secret.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db.models import QuerySet

from workbench.accounts import late_entries
from workbench.accounts.models import AuditEntry, Project, User

# An account's name has no space in it, so nobody can pass for this.
COMMAND_LINE = "command line"
LONGEST_DETAIL = 2000
COLUMNS = ("id", "at", "by", "action", "detail")
ACTIONS = {
    "policy": "Policy",
    "settings": "Settings",
    "ruling": "Ruling",
    "reveal": "Reveal",
    "decision": "Decision",
    "export": "Export",
    "import": "Import",
    "withdrawal": "Withdrawal",
    "webhook": "Webhook",
    "model": "Model",
    "membership": "Membership",
    "project": "Project",
}


@dataclass
class Actor:
    name: str
    has_exported: bool = False


_actor: ContextVar[Actor | None] = ContextVar("actor", default=None)


@contextmanager
def acting(name: str) -> Iterator[Actor]:
    """Put this name on the entries of a request or a job, however deep in the domain they are made."""
    earlier = _actor.set(actor := Actor(name))
    try:
        yield actor
    finally:
        _actor.reset(earlier)


def name_of(by: User | str | None) -> str:
    if isinstance(by, User):
        return by.username
    actor = _actor.get()
    return by or (actor.name if actor else COMMAND_LINE)


def note(project: Project, by: User | str | None, action: str, detail: str) -> None:
    """Add an entry. Call it in the transaction of what it records, so that both are stored or neither.

    With no `by`, it names whoever sent the request, or else the command line. `action` is one of `ACTIONS`.
    """
    _entry(project, by, action, detail).save()


def note_export(project: Project, what: str) -> None:
    """Call it before the data leaves. An export changes nothing, so it does not wait for whoever is writing."""
    late_entries.store_or_keep(_entry(project, None, "export", f"Exported {what}."))
    if actor := _actor.get():
        actor.has_exported = True


def _entry(project: Project, by: User | str | None, action: str, detail: str) -> AuditEntry:
    # A file's name may hold anything, and must neither fail the entry nor forge a line of the printed log.
    text = "".join(each if each.isprintable() else " " for each in detail[:LONGEST_DETAIL])
    cut = "…" * (len(detail) > LONGEST_DETAIL)
    return AuditEntry(project=project, by=name_of(by), action=action, detail=text + cut)


def changes(before: dict[str, Any], after: dict[str, Any]) -> str:
    """Such as "reviews from 1 to 2". Only for values that hold no secret."""
    return ", ".join(
        f"{name} from {_shown(before.get(name))} to {_shown(value)}"
        for name, value in after.items()
        if before.get(name) != value
    )


def _shown(value: object) -> str:
    return "none" if value is None else ("on" if value else "off") if isinstance(value, bool) else str(value)


@dataclass(frozen=True)
class Filter:
    """A blank part lets every entry through. Days are in UTC, and both count."""

    action: str = ""
    by: str = ""
    text: str = ""
    since: date | None = None
    until: date | None = None

    def entries(self, project: Project) -> QuerySet[AuditEntry]:
        """Oldest first."""
        lookups = {
            "action": self.action,
            "by__iexact": self.by,
            "detail__icontains": self.text,
            "at__date__gte": self.since,
            "at__date__lte": self.until,
        }
        return project.audit_entries.filter(**{key: value for key, value in lookups.items() if value}).order_by("id")
