"""Getting the database ready, noticing that it has gone, and reading it consistently."""

import select
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from workbench.errors import Refused
from workbench.home import home_lock

# A server that vanishes closes nothing, and without these a thread would wait on it for hours.
PATIENCE = {"connect_timeout": 5, "keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}


def create_file() -> None:
    """Make SQLite's file before SQLite does, so that only its owner can read it."""
    file = Path(connection.settings_dict["NAME"])
    if connection.vendor == "sqlite" and file.parent == settings.HOME and not file.exists():
        with home_lock(settings.HOME):
            file.touch(mode=0o600)


def prepare() -> None:
    """SQLite migrates itself. A shared PostgreSQL is migrated only when its operator says so."""
    create_file()
    if connection.vendor == "sqlite":
        with home_lock(settings.HOME):
            if _is_behind():
                call_command("migrate", verbosity=0, skip_checks=True)
    elif _is_behind():
        raise Refused("the database is not set up for this version. Run 'workbench migrate' first.")


def _is_behind() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def limit_waiting() -> None:
    """For processes that must outlast the database's absence. Options in DATABASE_URL come first."""
    if connection.vendor == "postgresql":
        connection.settings_dict["OPTIONS"] = PATIENCE | connection.settings_dict["OPTIONS"]
        connection.close()


def drop_if_ended() -> Any:
    """Let go of a connection that PostgreSQL has ended, and return the one that is kept, if any.

    An idle connection has nothing to read but the server's goodbye, so this needs no statement.
    """
    database = connections["default"]
    if database.vendor == "postgresql" and (link := database.connection) and not database.in_atomic_block:
        goodbye = select.poll()
        if not link.closed:
            goodbye.register(link.fileno(), select.POLLIN)
        if link.closed or goodbye.poll(0):
            database.close()
    return database.connection


def was_lost(earlier: Any) -> bool:
    """Whether PostgreSQL went away since `earlier` was the connection. Django may have made another meanwhile."""
    if connection.vendor != "postgresql":
        return False
    now = connection.connection
    return bool(earlier and earlier.closed) or (now.closed if now else connection.errors_occurred)


def compress_quickly() -> None:
    """For the rest of the transaction, let PostgreSQL pack long text with LZ4 if it can. Its default is slow."""
    if connection.vendor == "postgresql":
        connection.cursor().execute(
            "SELECT set_config(name, 'lz4', true) FROM pg_settings "
            "WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals)"
        )


def refresh_statistics(model: type[Model]) -> None:
    """After many rows change, so that PostgreSQL does not plan the next queries for the table as it was."""
    if connection.vendor == "postgresql":
        connection.cursor().execute(f"ANALYZE (SKIP_LOCKED) {connection.ops.quote_name(model._meta.db_table)}")


@contextmanager
def one_moment() -> Iterator[None]:
    """Let several queries see the same state of the database without holding up anyone who writes."""
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "sqlite":
        # `atomic` would begin an immediate transaction, which takes the write lock.
        connection.cursor().execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            connection.cursor().execute("ROLLBACK")
    else:
        with transaction.atomic():
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield


@contextmanager
def waiting_at_most(milliseconds: int) -> Iterator[None]:
    """Give up soon on SQLite's write lock, which a large import may hold for minutes."""
    with connection.cursor() as cursor:
        [usual] = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {milliseconds}")
        try:
            yield
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")
