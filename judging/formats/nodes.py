"""Walking other tools' nested JSON, so that a fault names its path."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from judging.formats import jsonl, limits, xlsx
from judging.formats.cells import plain_text, quote
from judging.formats.records import clean_query
from judging.formats.source import Source
from workbench.errors import BadFile, JsonPath

# What a request copied from a search server's console starts with.
_REQUEST_LINE = re.compile(r"(?:\s++|(?://|#|```).*+)*+((?:GET|POST|PUT) ++\S*_\S++ *+)\n")


class Node(NamedTuple):
    """A value and its place. A key that is absent gives a node whose value is None, as a null does."""

    value: Any
    path: str
    line: int

    @property
    def place(self) -> JsonPath:
        return JsonPath(self.line, self.path)

    def get(self, *names: str) -> "Node":
        """The first of these keys that has a value."""
        values = self._as(dict, "an object")
        name = next((name for name in names if values.get(name) is not None), names[0])
        return self._member(name, values.get(name))

    def members(self) -> Iterator[tuple[str, "Node"]]:
        return ((name, self._member(name, value)) for name, value in self._as(dict, "an object").items())

    def each(self) -> Iterator["Node"]:
        values = self._as(list, "a list")
        return (Node(value, f"{self.path}[{index}]", self.line) for index, value in enumerate(values))

    def text(self, column: str) -> str:
        """Text or a number, within the limits of the native column that it will fill."""
        text = str(plain_text(self._as(str, "text or a number"), self.place))
        limits.check_length(column, text, self.place)
        return clean_query(text) if column in ("query", "reviewer") else text

    def needed(self, column: str) -> str:
        if not (text := self.text(column)):
            raise BadFile(f"the {column} is missing or blank. Add it, or remove the entry.", self.place)
        return text

    def key(self, name: str, column: str) -> str:
        """This member's name, where that is data."""
        return self._replace(value=name).needed(column)

    def is_on(self) -> bool:
        return self._as(bool, "true or false")

    def _member(self, name: str, value: Any) -> "Node":
        step = f".{name}" if name.isidentifier() and len(name) < 60 else f"[{quote(name)}]"
        return Node(value, f"{self.path}{step}".removeprefix("."), self.line)

    def _as(self, shape: type, wanted: str) -> Any:
        if self.value is None:
            return shape()
        if not isinstance(self.value, shape):
            raise BadFile(f"this should be {wanted}. Correct it, or export the file again.", self.place)
        return self.value


def roots(source: Source) -> Iterator[Node]:
    """The file's objects: one, one to a line, or an array of them."""
    text = source.text
    if request := _REQUEST_LINE.match(text):
        text = text[: request.start(1)] + text[request.end(1) :]
    return (Node(values, "", line) for line, values in jsonl.read_objects(text))


def first(source: Source) -> dict[str, Any]:
    """The first object, by which a format is known. It is empty if the file is not JSON."""
    return source.once(_first)


def _first(source: Source) -> dict[str, Any]:
    if xlsx.looks_like(source):
        return {}
    if _REQUEST_LINE.match(source.text) and re.search(r"\n\s*+\{", source.text[:2000]):
        return next((root.value for root in roots(source)), {})
    if jsonl.looks_like(source):
        with suppress(BadFile):  # The reader of native JSON reports it.
            return next((root.value for root in roots(source)), {})
    return {}


def holds(values: Any, name: str, *inner: str) -> bool:
    """Whether `values[name]` is a list, in which some object has one of the `inner` keys."""
    entries = values.get(name) if isinstance(values, dict) else None
    return isinstance(entries, list) and any(isinstance(each, dict) and each.keys() & inner for each in entries)
