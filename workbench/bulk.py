"""Writing many rows at once. The ORM's bulk methods spend most of their time compiling a statement per value."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from operator import attrgetter
from typing import Any, TypeVar

from django.db import connections
from django.db.models import DateTimeField, Field, JSONField, Model

T = TypeVar("T")

COPY_FROM = 50
ANALYZE_FROM = 2000


def batches(values: Iterable[T], size: int = 5000) -> Iterator[list[T]]:
    """Cut values into lists short enough for an IN clause."""
    remaining = iter(values)
    while batch := list(islice(remaining, size)):
        yield batch


def insert(objects: Sequence[Model]) -> None:
    """Store new rows of one model. Their primary keys are not read back."""
    if not objects:
        return
    db, meta = connections["default"], objects[0]._meta
    fields = [field for field in meta.concrete_fields if not field.primary_key]
    table = db.ops.quote_name(meta.db_table)
    target = f"{table} ({', '.join(_columns(fields))})"
    with db.cursor() as cursor, db.wrap_database_errors:
        if db.vendor == "postgresql" and len(objects) >= COPY_FROM:
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in _rows(objects, fields):
                    copy.write_row(row)
        else:
            _execute(cursor, f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(fields))})", objects, fields)
        if len(objects) >= ANALYZE_FROM:
            # The rest of this transaction would otherwise be planned for the table as it was.
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {table}" if db.vendor == "postgresql" else f"ANALYZE {table}")


def update(objects: Sequence[Model], names: Iterable[str]) -> None:
    """Store the named fields of existing rows of one model."""
    if not objects:
        return
    db, meta = connections["default"], objects[0]._meta
    fields: list[Any] = [meta.get_field(name) for name in names]
    assignments = ", ".join(f"{column} = %s" for column in _columns(fields))
    with db.cursor() as cursor:
        statement = f"UPDATE {db.ops.quote_name(meta.db_table)} SET {assignments} WHERE id = %s"
        _execute(cursor, statement, objects, [*fields, meta.pk])


def _execute(cursor: Any, statement: str, objects: Sequence[Model], fields: list[Field]) -> None:
    rows = list(_rows(objects, fields))
    if len(rows) == 1:
        cursor.execute(statement, rows[0])
    else:
        cursor.executemany(statement, rows)


def _columns(fields: list[Field]) -> list[str]:
    return [f'"{field.column}"' for field in fields]


def _rows(objects: Sequence[Model], fields: list[Field]) -> Iterator[list[Any]]:
    db = connections["default"]
    values = attrgetter(*(field.attname for field in fields))
    adapted = [(at, field) for at, field in enumerate(fields) if isinstance(field, JSONField | DateTimeField)]
    for each in objects:
        row = list(values(each))
        for at, field in adapted:
            row[at] = field.get_db_prep_save(row[at], db)
        yield row
