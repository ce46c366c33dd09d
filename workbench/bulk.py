"""Moving rows where speed matters. The ORM takes longer to compile a statement than the database takes to run it."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache, wraps
from itertools import chain, islice
from operator import attrgetter
from sqlite3 import SQLITE_LIMIT_VARIABLE_NUMBER
from typing import Any, NamedTuple, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import connections
from django.db.models import BooleanField, DateTimeField, Expression, Field, JSONField, Model, QuerySet
from django.db.models.query import get_related_populators

T = TypeVar("T")

COPY_FROM = 50
ROWS_PER_STATEMENT = 500
ANALYZE_FROM = 2000
LONGEST_PREPARED = 30
UNSOUGHT = {"text", "html", "title", "own_title", "fields", "hits"}


def batches(values: Iterable[T], size: int = 5000) -> Iterator[list[T]]:
    """Cut values into lists short enough for an IN clause."""
    remaining = iter(values)
    while batch := list(islice(remaining, size)):
        yield batch


def insert(objects: Sequence[Model], *, numbered: bool = False) -> None:
    """Store new rows of one model. They get their primary keys only if `numbered`, which needs a transaction."""
    insert_batches([objects], numbered=numbered)


def insert_batches(lists: Iterable[Sequence[Model]], *, numbered: bool = False) -> None:
    added = 0
    for objects in filter(None, lists):
        meta, added = objects[0]._meta, added + len(objects)
        if numbered:
            with connections["default"].cursor() as cursor:
                for each, number in zip(objects, _next_numbers(cursor, meta.db_table, len(objects)), strict=True):
                    each.id = number  # type: ignore[attr-defined]
        store(objects, [field for field in meta.concrete_fields if numbered or not field.primary_key])
    if added:
        analyse(meta.model, added)


def store(objects: Sequence[Model], fields: list[Field]) -> None:
    """Insert just these fields of some rows of one model."""
    db, meta = connections["default"], objects[0]._meta
    with db.cursor() as cursor, db.wrap_database_errors:
        target = f"{db.ops.quote_name(meta.db_table)} ({', '.join(_columns(fields))})"
        blanks = f"({', '.join(['%s'] * len(fields))})"
        if db.vendor == "postgresql" and len(objects) >= COPY_FROM:
            with cursor.copy(f"COPY {target} FROM STDIN (FORMAT BINARY)") as copy:
                copy.set_types([str(field.db_type(db)).partition("(")[0] for field in fields])
                for row in map(attrgetter(*(field.attname for field in fields)), objects):
                    copy.write_row(row)
        else:
            rows = _rows(objects, fields)
            if db.vendor == "sqlite" and len(objects) >= ROWS_PER_STATEMENT:
                size = min(ROWS_PER_STATEMENT, db.connection.getlimit(SQLITE_LIMIT_VARIABLE_NUMBER) // len(fields))
                # OR FAIL spares each statement a journal of its own. The transaction undoes a failure.
                several = f"INSERT OR FAIL INTO {target} VALUES {', '.join([blanks] * size)}"
                values: Any = (list(chain(*islice(rows, size))) for _ in range(len(objects) // size))
                cursor.executemany(several, values)
            if rest := list(rows):
                _execute(cursor, f"INSERT INTO {target} VALUES {blanks}", rest)


def _next_numbers(cursor: Any, table: str, many: int) -> Iterable[int]:
    if cursor.db.vendor == "sqlite":  # A transaction has the whole database, so nobody else can take them.
        cursor.execute("SELECT COALESCE(MAX(seq), 0) + 1 FROM sqlite_sequence WHERE name = %s", [table])
        return range(first := cursor.fetchone()[0], first + many)
    sequence = "(SELECT pg_get_serial_sequence(%s, 'id')::regclass)"
    cursor.execute(f"SELECT ARRAY(SELECT nextval({sequence}) FROM generate_series(1, %s))", [table, many])
    return cursor.fetchone()[0]


def analyse(model: type[Model], added: int) -> None:
    """After many rows are added, the rest of the transaction would be planned for the table as it was."""
    if added < ANALYZE_FROM:
        return
    db = connections["default"]
    table = db.ops.quote_name(model._meta.db_table)
    with db.cursor() as cursor:
        if db.vendor == "sqlite":
            cursor.execute(f"ANALYZE {table}")
        else:
            # A small sample will do until autovacuum takes its own. No query looks for long text or JSON.
            sought = _columns([field for field in model._meta.concrete_fields if field.name not in UNSOUGHT])
            cursor.execute("SET LOCAL default_statistics_target = 20")
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {table} ({', '.join(sought)})")


def update(objects: Sequence[Model], names: Iterable[str]) -> None:
    """Store the named fields of existing rows of one model."""
    if not objects:
        return
    db, meta = connections["default"], objects[0]._meta
    fields: list[Any] = [meta.get_field(name) for name in names]
    assignments = ", ".join(f"{column} = %s" for column in _columns(fields))
    with db.cursor() as cursor:
        statement = f"UPDATE {db.ops.quote_name(meta.db_table)} SET {assignments} WHERE id = "
        rows = list(_rows(objects, [*fields, meta.pk]))
        if db.vendor == "postgresql" and len(rows) >= COPY_FROM:  # Many rows get the same few values.
            alike = defaultdict(list)
            for *values, pk in rows:
                alike[tuple(values)].append(pk)
            _execute(cursor, f"{statement}ANY(%s)", [[*values, pks] for values, pks in alike.items()])
        else:
            _execute(cursor, f"{statement}%s", rows)


def _execute(cursor: Any, statement: str, rows: Sequence[Sequence[Any]]) -> None:
    if len(rows) == 1:
        cursor.execute(statement, rows[0])
    else:
        cursor.executemany(statement, rows)


def _columns(fields: list[Field]) -> list[str]:
    return [f'"{field.column}"' for field in fields]


def _rows(objects: Sequence[Model], fields: list[Field]) -> Iterator[tuple[Any, ...]]:
    db = connections["default"]
    adapters: dict[type, Callable] = {JSONField: _json, DateTimeField: db.ops.adapt_datetimefield_value}
    if db.vendor == "sqlite":  # Its driver takes a slow path for a truth value.
        adapters[BooleanField] = {False: 0, True: 1}.get
    columns = []
    for field in fields:
        values = map(attrgetter(field.attname), objects)
        columns.append(map(adapters[type(field)], values) if type(field) in adapters else values)
    return zip(*columns, strict=True)


def _json(value: Any) -> str:
    return "{}" if value == {} else json.dumps(value)


def prepared(build: Callable[..., QuerySet[Any, T]]) -> Callable[..., list[T]]:
    """Turn a function that builds a query, of models or of `values_list` rows, into one that fetches its rows.

    The query is compiled once, with blanks for the positional arguments: those must be numbers, text, times or lists
    of them, and be used only as values in lookups. Keyword arguments may shape the query in any way.
    """

    @lru_cache(maxsize=256)
    def compiled(lengths: tuple[int | None, ...], **shape: Any) -> _Compiled:
        blanks: list[Any] = [[] if length == 0 else _Blank(at, length) for at, length in enumerate(lengths)]
        return _Compiled(build(*blanks, **shape))

    @wraps(build)
    def fetch(*values: Any, **shape: Any) -> list[T]:
        lengths = tuple(len(value) if isinstance(value, list) else None for value in values)
        if any(length and length > LONGEST_PREPARED for length in lengths):
            return list(build(*values, **shape))
        try:
            return compiled(lengths, **shape).fetch(values)
        except EmptyResultSet:
            return []

    return fetch


class _Slot(NamedTuple):
    """Where a parameter's value is among the arguments."""

    argument: int
    place: int | None = None

    def value(self, arguments: tuple[Any, ...], db: Any) -> Any:
        value = arguments[self.argument] if self.place is None else arguments[self.argument][self.place]
        return db.ops.adapt_datetimefield_value(value) if isinstance(value, datetime) else value


class _Blank(Expression):
    def __init__(self, argument: int, length: int | None) -> None:
        super().__init__(output_field=Field())
        self.argument, self.length = argument, length

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        if self.length is None:
            return "%s", [_Slot(self.argument)]
        return f"({', '.join(['%s'] * self.length)})", [_Slot(self.argument, at) for at in range(self.length)]


class _Compiled:
    def __init__(self, query: QuerySet) -> None:
        self.compiler: Any = query.query.get_compiler("default")
        self.sql, self.parameters = self.compiler.as_sql()
        self.converters = self.compiler.get_converters([column for column, *_ in self.compiler.select])
        self.model = None if query.query.values_select else query.model
        if self.model:
            self.columns = self.compiler.klass_info["select_fields"]
            self.names = [self.compiler.select[at][0].target.attname for at in self.columns]
            self.related = get_related_populators(self.compiler.klass_info, self.compiler.select, "default")  # type: ignore[call-arg]

    def fetch(self, arguments: tuple[Any, ...]) -> list[Any]:
        db = connections["default"]
        parameters = [each.value(arguments, db) if isinstance(each, _Slot) else each for each in self.parameters]
        with db.cursor() as cursor:
            cursor.execute(self.sql, parameters)
            rows = self.compiler.apply_converters(cursor.fetchall(), self.converters)
        return [self._instance(self.model, row) if self.model else tuple(row) for row in rows]

    def _instance(self, model: type[Model], row: list[Any]) -> Model:
        instance = model.from_db("default", self.names, [row[at] for at in self.columns])
        for related in self.related:
            related.populate(row, instance)
        for name, at in self.compiler.annotation_col_map.items():
            setattr(instance, name, row[at])
        return instance
