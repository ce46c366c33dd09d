"""Deleting a project for good, with one statement for each table. Django's own way would load every row first."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from django.conf import settings
from django.db import ProgrammingError, connection, transaction
from django.db.backends.utils import names_digest
from django.db.models import SET_NULL
from django.utils.module_loading import import_string

from workbench.accounts import audit
from workbench.accounts.belongings import all_models, keys_of, owned_models, pointing_into, rows_of
from workbench.accounts.holding import hold
from workbench.accounts.models import Deletion, Project
from workbench.errors import Refused
from workbench.wording import count

INDEX_FROM = 200  # Rows to delete, each of which would have PostgreSQL read a whole table.


def delete_project(project: Project, typed: str) -> Deletion:
    """All of it or none. People's accounts stay."""
    if typed.strip() != project.slug:
        raise Refused(f"Nothing was deleted. To confirm, type the project's slug exactly: {project.slug}")
    with _quick_checks(project), transaction.atomic():
        hold(project)
        # Whoever adds a row without the project's lock now waits, and then fails.
        list(Project.objects.select_for_update().filter(pk=project.pk))
        _let_go(project)
        gone = {model: rows_of(project, model)._raw_delete(connection.alias) for model in reversed(owned_models())}
        rows = {model._meta.label_lower: number for model, number in gone.items() if number}
        deletion = Deletion.objects.create(by=audit.name_of(None), slug=project.slug, name=project.name, rows=rows)
    logging.getLogger(__name__).warning("%s deleted project %s", deletion.by, deletion.slug)
    try:
        import_string(settings.FORGET_COPIES)()
    except Exception:  # The project is gone, and the reply must say so.
        logging.getLogger(__name__).exception("cannot remove the search indexes of project %s", deletion.slug)
    return deletion


def described(deletion: Deletion) -> str:
    tasks, judgments = (count(deletion.rows.get(f"judging.{noun}", 0), noun) for noun in ("task", "judgment"))
    rows = count(sum(deletion.rows.values()), "row")
    return f"Deleted project '{deletion.slug}' with {tasks} and {judgments}, {rows} in all."


def _inward_keys() -> list[Any]:
    return [key for model in all_models() for key in keys_of(model) if key.related_model in owned_models()]


def _let_go(project: Project) -> None:
    """A row that only refers to something of the project stays, and refers to nothing."""
    for key in _inward_keys():
        if key.model not in owned_models() and key.remote_field.on_delete is SET_NULL:
            key.model._base_manager.filter(pointing_into(project, key)).update(**{key.name: None})


@contextmanager
def _quick_checks(project: Project) -> Iterator[None]:
    """For each row that goes, a database looks for rows that refer to it.

    Some keys have no index, which keeps imports quick, and would make that take time by the square. On SQLite nobody
    else writes meanwhile, so the looking is not needed. PostgreSQL gets the indexes for as long as it takes.
    """
    with ExitStack() as stack:
        if connection.vendor == "sqlite":
            stack.enter_context(connection.constraint_checks_disabled())
        elif not connection.in_atomic_block:
            for key in _inward_keys():
                if _lacks_index(key) and rows_of(project, key.related_model)[INDEX_FROM:].exists():
                    stack.enter_context(_indexed(key))
        yield


def _lacks_index(key: Any) -> bool:
    if not key.db_constraint or key.db_index or key.unique:
        return False
    whole = (each for each in (*key.model._meta.indexes, *key.model._meta.constraints) if not each.condition)
    return all(list(getattr(each, "fields", ()))[:1] != [key.name] for each in whole)


@contextmanager
def _indexed(key: Any) -> Iterator[None]:
    """Built concurrently, so that other projects' writers go on. Only a table's owner may, and others do without."""
    table, quoted = key.model._meta.db_table, connection.ops.quote_name
    name = f"deleting_{names_digest(table, key.column, length=16)}"
    drop = f"DROP INDEX CONCURRENTLY IF EXISTS {name}"
    with connection.cursor() as cursor:
        with suppress(ProgrammingError):
            cursor.execute(drop)  # A deletion that was killed may have left half of one.
            cursor.execute(f"CREATE INDEX CONCURRENTLY {name} ON {quoted(table)} ({quoted(key.column)})")
        try:
            yield
        finally:
            with suppress(ProgrammingError):
                cursor.execute(drop)
