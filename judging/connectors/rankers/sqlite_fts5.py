"""A BM25 ranker on SQLite's FTS5, so that a run can be made with no search server."""

import json
import sqlite3
import threading
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from itertools import groupby
from pathlib import Path
from typing import Self

from judging.connectors.rankers.base import Answer, Frozen, Request, Section
from judging.connectors.rankers.snapshot_search import (
    KEPT_INDEXES,
    OWN_FIELDS,
    SNIPPET_WORDS,
    SnapshotEngine,
    SnapshotSettings,
    index_name,
)
from judging.formats.records import Hit
from workbench.errors import Refused

LAYOUT = 1  # Raise it when the tables change, so that kept indexes are not used.

_EXCLUDED = """
    AND NOT EXISTS (
        SELECT 1 FROM facts WHERE section = words.rowid AND name = ? AND value NOT IN (SELECT value FROM json_each(?))
    )
"""
_SHOW = "SELECT doc, anchor, title, snippet(words, 1, '', '', '…', ?) FROM words WHERE words MATCH ? AND rowid = ?"


class SqliteFts5(SnapshotEngine):
    kind = "sqlite-fts5"
    label = "SQLite FTS5"
    about = "Searches the snapshot with BM25 and field weights. It needs no set-up."
    Settings = SnapshotSettings

    def prepare(self, snapshot: Frozen | None) -> None:
        assert snapshot
        try:
            self.index = self.resources.enter_context(_kept_index(snapshot, self.other_fields(snapshot)))
        except (OSError, sqlite3.Error) as error:
            raise Refused(f"The search index cannot be built in the data folder: {error}.") from None

    def search(self, request: Request) -> Answer:
        weights, only = self.settings["weights"], self.restriction(request)
        hits = self.index.search(request.query, weights=weights, depth=request.depth, only=only)
        return Answer(hits, notes=self.notes(request))


class Index:
    """Sections indexed by title, text and the `others` of their fields. Use it in a `with` block."""

    def __init__(self, connection: sqlite3.Connection, others: Sequence[str] = ()) -> None:
        self._connection, self._fields, self._turn = connection, [*OWN_FIELDS, *others], threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._turn:
            self._connection.close()

    def search(
        self, query: str, *, weights: Mapping[str, float], depth: int, only: Mapping[str, list[str]] = {}
    ) -> list[Hit]:
        """Up to `depth` sections that hold any word of the query, best first. A weight that is left out is 1."""
        # Quoting keeps AND, OR, NOT and NEAR as words; no other FTS5 syntax survives the split into words.
        match = " OR ".join(f'"{word}"' for word in _words(query))
        if not match:
            return []
        ranking = f"""
            SELECT rowid FROM words WHERE words MATCH ? {_EXCLUDED * len(only)}
            ORDER BY bm25(words{", ?" * len(self._fields)}), rowid LIMIT ?
        """
        wanted = [each for name, values in only.items() for each in (name, json.dumps(values))]
        boosts = [weights.get(field, 1.0) for field in self._fields]
        with self._turn:
            best = self._connection.execute(ranking, [match, *wanted, *boosts, depth]).fetchall()
            rows = [self._connection.execute(_SHOW, [SNIPPET_WORDS, match, row]).fetchone() for (row,) in best]
        return [
            Hit(doc=doc, anchor=anchor, title=title, snippet=" ".join(snippet.split()))
            for doc, anchor, title, snippet in rows
        ]


def _fill(connection: sqlite3.Connection, sections: Iterable[Section], others: Sequence[str]) -> None:
    """Rows are numbered by destination and ties fall to the number, so the order of the corpus cannot change a run."""
    searched = ", ".join([*OWN_FIELDS, *(f"other{number}" for number in range(len(others)))])
    connection.executescript(f"""
        PRAGMA journal_mode = OFF;
        CREATE TEMP TABLE given ({searched}, doc, anchor, fields);
        CREATE VIRTUAL TABLE words USING fts5({searched}, doc UNINDEXED, anchor UNINDEXED, tokenize='porter unicode61');
        CREATE TABLE facts (section INTEGER, name TEXT, value TEXT, PRIMARY KEY (section, name)) WITHOUT ROWID;
    """)
    connection.executemany(
        f"INSERT INTO given VALUES (?, ?, ?, ?, ?{', ?' * len(others)})",
        (
            (title, text, *(fields.get(name, "") for name in others), doc, anchor, json.dumps(fields))
            for doc, anchor, title, text, fields in sections
        ),
    )
    connection.executescript(f"""
        BEGIN;
        CREATE TEMP TABLE numbered AS SELECT rowid AS place FROM given ORDER BY doc, anchor;
        INSERT INTO words (rowid, {searched}, doc, anchor)
            SELECT numbered.rowid, {searched}, doc, anchor FROM numbered CROSS JOIN given ON given.rowid = place;
        INSERT INTO facts SELECT numbered.rowid, key, value
            FROM numbered CROSS JOIN given ON given.rowid = place, json_each(fields) WHERE value != '';
        DROP TABLE given;
        DROP TABLE numbered;
        COMMIT;
    """)


def _kept_index(snapshot: Frozen, others: list[str]) -> Index:
    """BM25 counts every indexed word in a section's length, so each choice of fields has an index of its own."""
    from filelock import FileLock

    folder = snapshot.cache / "fts5"
    for each in (snapshot.cache.parent, snapshot.cache, folder):  # An index holds the pages' text.
        each.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / f"{index_name({'snapshot': snapshot.digest, 'others': others, 'layout': LAYOUT})}.sqlite3"
    with suppress(OSError, sqlite3.DatabaseError):
        return Index(_opened(path), others)
    with FileLock(folder / "building.lock", mode=0o600):
        with suppress(OSError, sqlite3.DatabaseError):
            return Index(_opened(path), others)
        draft = folder / "draft"
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        with closing(sqlite3.connect(draft)) as connection:
            _fill(connection, snapshot.sections(), others)
        draft.replace(path)
        index = Index(_opened(path), others)
        # An index that is open stays readable when its file is removed.
        for old in sorted(folder.glob("*.sqlite3"), key=lambda each: each.stat().st_mtime_ns)[:-KEPT_INDEXES]:
            old.unlink(missing_ok=True)
        return index


def _opened(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro&immutable=1", uri=True, check_same_thread=False)
    try:
        connection.execute("SELECT rowid FROM words LIMIT 1")
        path.touch()
    except BaseException:
        connection.close()
        raise
    return connection


def _words(query: str) -> list[str]:
    """Split a query into its distinct words, since BM25 would count a repeated one twice."""
    # Unlike `\w`, this keeps combining marks, without which Hindi or a decomposed accent falls apart.
    runs = groupby(query, key=lambda character: unicodedata.category(character)[0] in "LMN")
    words = ("".join(run) for is_word, run in runs if is_word)
    return list({word.lower(): word for word in words}.values())
