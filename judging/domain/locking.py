"""Who may write in a project at one time. Readers are never held up.

A change to tasks, items or claims has the project to itself. Grades share it, and each holds only its own item, so
that a team does not wait in line. On SQLite every transaction has the whole database, and needs no more.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from workbench.accounts.models import Project


@contextmanager
def locked(project: Project) -> Iterator[None]:
    """Hold the project, with its settings as they now are."""
    with transaction.atomic():
        _wait_for("pg_advisory_xact_lock", project)
        project.refresh_from_db()
        yield


@contextmanager
def shared(project: Project) -> Iterator[None]:
    """Keep out whoever wants the project `locked`. The caller locks the rows that it changes."""
    with transaction.atomic():
        _wait_for("pg_advisory_xact_lock_shared", project)
        yield


def _wait_for(lock: str, project: Project) -> None:
    # Unlike a row lock, an advisory one is granted in turn, so a stream of grades cannot starve an import.
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {lock}(%s)", [project.pk])


def bump_revision(project: Project) -> None:
    """Record that tasks or grades changed. Do it last: it holds the project's row until the transaction ends."""
    with connection.cursor() as cursor:
        cursor.execute("UPDATE accounts_project SET revision = revision + 1 WHERE id = %s", [project.pk])
