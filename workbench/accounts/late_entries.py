"""Audit entries for exports that are made while SQLite is busy.

SQLite has one writer, and a large import may be that one for minutes. An export must neither wait for it nor go
unrecorded, so its entry is kept in a file until the database is free. SQLite is on one machine, and so is the file.
"""

import json
import os
import secrets
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import OperationalError, connection, transaction

from workbench.accounts.models import AuditEntry, Project
from workbench.database import waiting_at_most

PATIENCE = 250  # Milliseconds. Long enough for any grade's save.


def store_or_keep(entry: AuditEntry) -> None:
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        entry.save()
        return
    try:
        if catch_up():
            with waiting_at_most(PATIENCE):
                entry.save()
            return
    except OperationalError:
        pass
    _keep(entry)


def catch_up() -> bool:
    """Store the entries that were kept, if the database is free. Says whether none is left. Also a chore."""
    if connection.vendor != "sqlite" or not (files := sorted(_folder().glob("*.json"))):
        return True
    try:
        with waiting_at_most(PATIENCE), transaction.atomic():
            for file in files:
                with suppress(FileNotFoundError):  # Another process has stored it.
                    _store(json.loads(file.read_bytes()))
    except OperationalError:
        return False
    for file in files:
        file.unlink(missing_ok=True)
    return True


def _store(kept: dict[str, Any]) -> None:
    """It may be there already, if a process was killed before it could remove the file."""
    if project := Project.objects.filter(pk=kept.pop("project"), created_at=kept.pop("begun")).first():
        project.audit_entries.get_or_create(at=datetime.fromisoformat(kept.pop("at")), **kept)


def _keep(entry: AuditEntry) -> None:
    kept = {name: getattr(entry, name) for name in ("at", "by", "action", "detail")}
    kept |= {"project": entry.project_id, "begun": entry.project.created_at}
    _folder().mkdir(mode=0o700, exist_ok=True)
    draft = _folder() / f"{entry.at:%Y%m%d%H%M%S%f}-{secrets.token_hex(4)}"
    with draft.open("w") as file:
        json.dump(kept, file, default=datetime.isoformat)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(draft.with_suffix(".json"))


def _folder() -> Path:
    return settings.HOME / "late-audit-entries"
