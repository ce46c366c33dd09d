"""Copies of snapshots that PostgreSQL can search. Their schema may be dropped whenever no capture is running."""

import json
from collections.abc import Mapping

import psycopg
from psycopg.sql import SQL, Identifier, Literal

from judging.connectors.rankers.base import Frozen
from judging.connectors.rankers.snapshot_search import KEPT_INDEXES, index_name
from workbench.errors import Refused

SCHEMA = "workbench_search"
LAYOUT = 1  # Raise it when the tables change, so that kept ones are not used.
LONGEST_TEXT = 200_000  # Characters of a field. A tsvector holds at most 1 MB.


def kept_table(
    connection: psycopg.Connection, snapshot: Frozen, dictionary: str, others: Mapping[str, str]
) -> Identifier:
    """The snapshot's table, which stays while the connection is open. `others` has the fields of weights C and D."""
    try:
        connection.execute("SELECT %s::regconfig", [dictionary])
    except (psycopg.errors.UndefinedObject, psycopg.errors.InvalidSchemaName):
        known = ", ".join(name for (name,) in connection.execute("SELECT cfgname FROM pg_ts_config ORDER BY 1"))
        raise Refused(f"dictionary: PostgreSQL has no '{dictionary}'. It has {known}.") from None
    name = "s" + index_name({"snapshot": snapshot.digest, "dictionary": dictionary, "others": others, "layout": LAYOUT})
    try:
        with connection.transaction():
            _lock(connection, "pg_advisory_xact_lock", "schema")
            if not _exists(connection, "kept"):
                if not connection.execute("SELECT FROM pg_namespace WHERE nspname = %s", [SCHEMA]).rowcount:
                    connection.execute(f"CREATE SCHEMA {SCHEMA}")
                connection.execute(f"CREATE TABLE {SCHEMA}.kept (name text PRIMARY KEY, used_at timestamptz)")
            connection.execute(f"DELETE FROM {SCHEMA}.kept WHERE false")  # The table may belong to another role.
    except psycopg.errors.InsufficientPrivilege:
        _build(connection, Identifier("pg_temp", name), snapshot, dictionary, others)
        return Identifier("pg_temp", name)
    _lock(connection, "pg_advisory_lock_shared", f"use {name}")
    with connection.transaction():
        _lock(connection, "pg_advisory_xact_lock", f"build {name}")
        if not _exists(connection, name):
            _build(connection, Identifier(SCHEMA, name), snapshot, dictionary, others)
        connection.execute(
            f"INSERT INTO {SCHEMA}.kept VALUES (%s, clock_timestamp())"
            " ON CONFLICT (name) DO UPDATE SET used_at = excluded.used_at",
            [name],
        )
    _drop_old(connection, name)
    return Identifier(SCHEMA, name)


def _build(
    connection: psycopg.Connection, table: Identifier, snapshot: Frozen, dictionary: str, others: Mapping[str, str]
) -> None:
    texts = {"A": SQL("title"), "B": SQL("body")} | {
        label: SQL("coalesce(fields ->> {}, '')").format(Literal(name)) for label, name in others.items()
    }
    vector = SQL("setweight(to_tsvector({}::regconfig, left({}, {})), {})")
    words = SQL(" || ").join(vector.format(dictionary, text, LONGEST_TEXT, label) for label, text in texts.items())
    columns = SQL("""
        doc text COLLATE "C", anchor text COLLATE "C", title text, body text, fields jsonb,
        words tsvector GENERATED ALWAYS AS ({}) STORED
    """).format(words)
    connection.execute(SQL("CREATE TABLE {} ({})").format(table, columns))
    with connection.cursor().copy(SQL("COPY {} (doc, anchor, title, body, fields) FROM STDIN").format(table)) as copy:
        for doc, anchor, title, text, fields in snapshot.sections():
            copy.write_row((doc, anchor, title, text, json.dumps(fields)))
    connection.execute(SQL("CREATE INDEX ON {0} USING gin (words); ANALYZE {0} (words)").format(table))


def _drop_old(connection: psycopg.Connection, own: str) -> None:
    old = connection.execute(f"SELECT name FROM {SCHEMA}.kept ORDER BY used_at DESC OFFSET {KEPT_INDEXES}").fetchall()
    for (name,) in old:
        with connection.transaction():
            if name != own and _lock(connection, "pg_try_advisory_xact_lock", f"use {name}"):
                connection.execute(SQL("DROP TABLE IF EXISTS {}").format(Identifier(SCHEMA, name)))
                connection.execute(f"DELETE FROM {SCHEMA}.kept WHERE name = %s", [name])


def _exists(connection: psycopg.Connection, table: str) -> bool:
    return bool(
        connection.execute("SELECT FROM pg_tables WHERE (schemaname, tablename) = (%s, %s)", [SCHEMA, table]).rowcount
    )


def _lock(connection: psycopg.Connection, function: str, purpose: str) -> bool:
    [(taken,)] = connection.execute(f"SELECT {function}(hashtextextended(%s, 0))", [f"{SCHEMA} {purpose}"])
    return bool(taken)
