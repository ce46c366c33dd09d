"""What every source of documents does."""

from collections.abc import Iterator
from typing import Any, Protocol

from judging.connecting import Connector
from judging.formats.records import DocumentRecord


class Steps(Protocol):
    """How a source says how far it is, and keeps what it has fetched for when it is interrupted or retried."""

    def report(self, stage: str, done: int = 0, total: int = 0) -> None: ...
    def keep(self, name: str, value: Any) -> None: ...
    def fail(self, name: str, cause: str) -> None: ...
    def kept(self) -> Iterator[tuple[str, Any]]: ...


class Source(Connector):
    def documents(self, steps: Steps) -> Iterator[DocumentRecord]:
        raise NotImplementedError
