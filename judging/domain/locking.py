"""One writer at a time in a project.

Every change to tasks, items or grades holds the project's row until it commits. Item states then never race, on
either database, and readers are never held up.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from workbench.accounts.models import Project


@contextmanager
def locked(project: Project) -> Iterator[None]:
    """Hold the project, with its settings as they now are."""
    with transaction.atomic():
        project.refresh_from_db(from_queryset=Project.objects.select_for_update(no_key=True))
        yield


def bump_revision(project: Project) -> None:
    """Record that tasks or grades changed. Inside a transaction this takes the project's lock as well."""
    with connection.cursor() as cursor:
        cursor.execute("UPDATE accounts_project SET revision = revision + 1 WHERE id = %s", [project.pk])
