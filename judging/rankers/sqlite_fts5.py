"""A BM25 ranker on SQLite's FTS5, held in memory, so that a run can be made with no search server."""

import math
import sqlite3
import unicodedata
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import NamedTuple, Self

from judging.formats.records import Hit

FIELDS = ("title", "text")
SNIPPET_WORDS = 24

_CREATE = """
    CREATE VIRTUAL TABLE sections
    USING fts5(title, text, doc UNINDEXED, anchor UNINDEXED, tokenize = 'porter unicode61')
"""
# Ties fall to the destination rather than the row, so that the order of the corpus cannot change a run.
_SEARCH = """
    SELECT doc, anchor, title, snippet(sections, 1, '', '', '…', :words)
    FROM sections
    WHERE sections MATCH :match
    ORDER BY bm25(sections, :title, :text), doc, anchor
    LIMIT :depth
"""


class Section(NamedTuple):
    """One destination and the plain text by which it is found. An empty anchor stands for the page."""

    doc: str
    anchor: str
    title: str
    text: str


class Index:
    """Sections indexed for search. Use it in a `with` block, or call `close`."""

    def __init__(self, sections: Iterable[Section]) -> None:
        self._connection = sqlite3.connect(":memory:")
        try:
            with self._connection:
                self._connection.execute(_CREATE)
                self._connection.executemany(
                    "INSERT INTO sections (doc, anchor, title, text) VALUES (?, ?, ?, ?)", sections
                )
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def search(self, query: str, *, weights: Mapping[str, float], depth: int) -> list[Hit]:
        """Return up to `depth` sections that hold any word of the query, best first.

        A field left out of `weights` has weight 1. An unknown field, or a weight or depth that is out of range,
        raises ValueError.
        """
        _check_weights(weights)
        if depth < 1:
            raise ValueError(f"The depth must be 1 or more, not {depth}.")
        # Quoting keeps AND, OR, NOT and NEAR as words; no other FTS5 syntax survives the split into words.
        match = " OR ".join(f'"{word}"' for word in _words(query))
        if not match:
            return []
        boosts = {field: weights.get(field, 1.0) for field in FIELDS}
        rows = self._connection.execute(_SEARCH, {"match": match, "depth": depth, "words": SNIPPET_WORDS, **boosts})
        return [
            Hit(doc=doc, anchor=anchor, title=title, snippet=" ".join(snippet.split()))
            for doc, anchor, title, snippet in rows
        ]


def _check_weights(weights: Mapping[str, float]) -> None:
    for field, weight in weights.items():
        if field not in FIELDS:
            raise ValueError(f"There is no field {field!r} to weight; the fields are 'title' and 'text'.")
        # Weights come from ranker files, and SQLite would silently read a string as 0.
        if not isinstance(weight, int | float) or not 0 <= weight < math.inf:
            raise ValueError(f"The weight of {field!r} must be a number, 0 or more, not {weight!r}.")


def _words(query: str) -> list[str]:
    """Split a query into its distinct words, since BM25 would count a repeated one twice."""
    # Unlike `\w`, this keeps combining marks, without which Hindi or a decomposed accent falls apart.
    runs = groupby(query, key=lambda character: unicodedata.category(character)[0] in "LMN")
    words = ("".join(run) for is_word, run in runs if is_word)
    return list({word.lower(): word for word in words}.values())
