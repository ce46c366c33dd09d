"""What every engine is asked, and what it answers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from judging.connectors.base import Connector
from judging.formats.records import DocumentRecord, Hit


class Request(NamedTuple):
    query: str
    reader: dict[str, str]  # Those of version, role, locale and filters that the task sets.
    depth: int


@dataclass
class Answer:
    """A complete list, best first. Anything less is a `CallFailed`."""

    hits: list[Hit]
    # What the engine holds for each hit, in the same order, where it says. The ID is the hit's `doc`, or else its page.
    documents: list[DocumentRecord] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Section(NamedTuple):
    """One destination and the plain text by which it is found. An empty anchor stands for the page."""

    doc: str
    anchor: str
    title: str
    text: str
    fields: dict[str, str]  # The document's.


@dataclass(frozen=True)
class Frozen:
    """A snapshot, for the rankers that search it."""

    digest: str  # The same only for the same sections, so an index may be kept under it.
    field_names: list[str]
    sections: Callable[[], Iterable[Section]]  # Slow. Call it only in `prepare`.
    cache: Path  # A private folder that may be emptied at any time.
    database: dict[str, Any] | None  # psycopg's arguments for the workbench's own database, if that is PostgreSQL.


class Engine(Connector):
    searches_snapshot: ClassVar[bool] = False
    has_weights: ClassVar[bool] = False  # Its setting `weights` maps fields to numbers, and can be tuned.

    def prepare(self, snapshot: Frozen | None) -> None:
        """Connect, or build an index. One that `searches_snapshot` is always given one."""

    def search(self, request: Request) -> Answer:
        """Called from several threads at once. It makes one attempt; the caller retries what is passing."""
        raise NotImplementedError
