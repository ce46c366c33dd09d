"""Removing the copies of a deleted project's snapshots that were kept for searching.

An index is named by a digest of what it was made from, so projects with the same corpus share one, and the name does
not tell whose it is. So the ones that stay are those that some project's ranker could use, and all others go.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection, transaction

from judging.connectors.rankers import postgresql_tables, sqlite_fts5
from judging.connectors.rankers.postgresql import LABELS, Postgresql
from judging.connectors.rankers.snapshot_search import OWN_FIELDS, index_name
from judging.domain.captures.indexing import frozen
from judging.models import Ranker


def forget_unused() -> None:
    _forget_files(settings.HOME / "cache" / "fts5")
    if connection.vendor == "postgresql":
        _forget_tables()


def _forget_files(folder: Path) -> None:
    wanted = {
        index_name({"snapshot": digest, "others": others, "layout": sqlite_fts5.LAYOUT})
        for digest, others, _ in _searches(sqlite_fts5.SqliteFts5.kind)
    }
    for file in folder.glob("*.sqlite3"):
        if file.stem not in wanted:
            file.unlink(missing_ok=True)


def _forget_tables() -> None:
    schema, wanted = postgresql_tables.SCHEMA, set()
    for digest, others, chosen in _searches(Postgresql.kind):
        made_from = {"dictionary": chosen["dictionary"], "others": dict(zip(LABELS[2:], others, strict=False))}
        wanted.add("s" + index_name(made_from | {"snapshot": digest, "layout": postgresql_tables.LAYOUT}))
    with connection.cursor() as cursor:
        cursor.execute("SELECT tablename FROM pg_tables WHERE schemaname = %s AND tablename != 'kept'", [schema])
        for name in {name for (name,) in cursor.fetchall()} - wanted:
            with transaction.atomic():
                # One that is being searched is left, to go when newer ones push it out.
                cursor.execute("SELECT pg_try_advisory_xact_lock(hashtextextended(%s, 0))", [f"{schema} use {name}"])
                if cursor.fetchone()[0]:
                    cursor.execute(f"DROP TABLE IF EXISTS {schema}.{connection.ops.quote_name(name)}")
                    cursor.execute(f"DELETE FROM {schema}.kept WHERE name = %s", [name])


def _searches(kind: str) -> Iterator[tuple[str, list[str], dict[str, Any]]]:
    """The digest, the other fields searched and the settings, for each such ranker on each of its snapshots."""
    for ranker in Ranker.objects.filter(kind=kind).prefetch_related("project__snapshots"):
        others = sorted(ranker.settings["weights"].keys() - set(OWN_FIELDS))
        for snapshot in ranker.project.snapshots.all():
            yield frozen(snapshot, by_section=ranker.sections).digest, others, ranker.settings
