"""The plain records that every file format is read into.

`line` is where a record starts in its file. Text is stripped and holds no NUL or lone surrogate. IDs are
otherwise exact; query text has passed through `clean_query`.
"""

import unicodedata
from dataclasses import dataclass, field
from typing import NamedTuple

READER_CONDITIONS = ("version", "role", "locale", "filters")  # What a ranker is told about the reader.


def clean_query(text: str) -> str:
    """Give one spelling to queries that differ only in spacing or in how their accents are composed."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def fold_query(text: str) -> str:
    """What queries share when they differ only in letter case, spacing or the form of their characters."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


@dataclass(slots=True)
class DocumentRecord:
    line: int
    id: str
    url: str = ""
    title: str = ""
    text: str = ""
    html: str = ""
    fields: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class TaskRecord:
    """One task with all of its queries. A detail is None when the file has no column for it."""

    line: int
    case_id: str
    queries: list[str]
    acceptance: str | None = None
    version: str | None = None
    role: str | None = None
    locale: str | None = None
    filters: str | None = None
    groups: list[str] | None = None
    critical: bool | None = None
    holdout: bool | None = None
    volume: float | None = None
    excluded: list[str] | None = None


class Hit(NamedTuple):
    """One result as the ranker gave it. It has a `doc`, a `url` or both."""

    doc: str = ""
    url: str = ""
    anchor: str = ""
    title: str = ""
    snippet: str = ""


@dataclass(slots=True)
class ListRecord:
    """One ranked list, best hit first. It names a `query`, a `case_id` or both; no hits means no results."""

    line: int
    query: str
    case_id: str
    hits: list[Hit]


@dataclass(slots=True)
class JudgmentRecord:
    """One row of grades. `grade` is the cell as written, blank for unjudged.

    The row has no `doc` or `url` only when it merely names a task. `risk` and `reason` are None when the file
    has no column for them.
    """

    line: int
    case_id: str = ""
    query: str = ""
    doc: str = ""
    url: str = ""
    anchor: str = ""
    grade: str = ""
    reviewer: str = ""
    risk: bool | None = None
    reason: str | None = None
    stale: bool = False  # An export marks the grades that were given on other content or conditions.
    model: str = ""  # An export names the model whose suggestion this is.
    to_judge: bool = False  # A gate marks the results that it wants judged.
    unsure: bool = False  # The reviewer could not tell.
    sheet_key: str = ""  # A judging sheet names the very item that its row showed.
    is_ruling: bool = False  # An export marks an editor's final grade.
