"""What every source of documents does."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, ClassVar, Protocol, TypeVar

from django import forms

from judging.connectors.base import Connector
from judging.formats import limits, readers
from judging.formats import source as files
from judging.formats.records import DocumentRecord
from workbench.errors import BadFile, Refused
from workbench.reach import CallFailed

T = TypeVar("T")
PAUSES = (0.5, 2.0)  # Seconds before each further attempt.
LONGEST_PAUSE = 120


class Steps(Protocol):
    """How a source says how far it is, and keeps what it has fetched for when it is interrupted or retried."""

    def report(self, stage: str, done: int = 0, total: int = 0) -> None: ...
    def keep(self, name: str, value: Any) -> None: ...
    def fail(self, name: str, cause: str) -> None: ...
    def kept(self) -> Iterator[tuple[str, Any]]: ...


class Source(Connector):
    has_aliases: ClassVar[bool] = False  # It may give one page under several addresses.

    def documents(self, steps: Steps) -> Iterator[DocumentRecord]:
        """All of them, or a refusal: a document that is missing from a snapshot counts as removed."""
        raise NotImplementedError

    @cached_property
    def notes(self) -> list[str]:
        return []

    def from_json(self, objects: Iterable[str]) -> Iterator[DocumentRecord]:
        """Documents from JSON objects, by the rules for a table file."""
        data = bytearray(b"\xef\xbb\xbf")  # The mark settles the encoding.
        for each in objects:
            data += each.replace("\n", " ").replace("\r", " ").encode() + b"\n"
            if len(data) > limits.SITE_BYTES:
                raise Refused(f"The documents come to more than {limits.SITE_BYTES / 1e9:g} GB, which is the limit.")
        if b"\n" not in data:
            raise Refused("It gave no documents. Check its settings.")
        with _as_rows():
            yield from readers.read_corpus(files.Source("", bytes(data), self.notes), "jsonl")


@contextmanager
def _as_rows() -> Iterator[None]:
    try:
        yield
    except BadFile as error:
        raise Refused(f"Row {error.line or 1:,}: {error.cause.replace(' on line ', ' in row ')}") from None


def selector_field() -> forms.CharField:
    return forms.CharField(
        label="Main content",
        required=False,
        max_length=500,
        help_text="A CSS selector, such as article or #content. Leave it blank to have it found.",
    )


def pause(seconds: float, tick: Callable[[], None]) -> None:
    """`tick` reports progress, and so notices a cancellation."""
    ends_at = time.monotonic() + seconds
    while (left := ends_at - time.monotonic()) > 0:
        time.sleep(min(left, 0.5))
        tick()


def patiently(call: Callable[[], T], tick: Callable[[], None]) -> T:
    for seconds in PAUSES:
        try:
            return call()
        except CallFailed as error:
            if not error.passing or (error.wait or 0) > LONGEST_PAUSE:
                raise
            pause(seconds if error.wait is None else error.wait, tick)
    return call()
