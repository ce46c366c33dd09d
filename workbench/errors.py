"""The one kind of error that is shown to people as it stands."""

from collections.abc import Iterator
from contextlib import contextmanager


class Refused(Exception):
    """The request cannot be carried out, and nothing was stored. The message says why and what to do."""


class JsonPath(int):
    """The line on which a JSON object starts, with the path to a value within it."""

    path: str

    def __new__(cls, line: int, path: str = "") -> "JsonPath":
        place = super().__new__(cls, line)
        place.path = path
        return place


def _place(line: int | None) -> str:
    if isinstance(line, JsonPath) and line.path:
        return f"at {line.path}" + (f" of the object on line {line}" if line > 1 else "")
    return f"line {line}" if line else ""


class BadFile(Refused):
    """A file is refused whole. `line` counts from 1; whoever opened the file fills in its name."""

    def __init__(self, cause: str, line: int | None = None, name: str = "") -> None:
        super().__init__(cause)
        self.cause, self.line, self.name = cause, line, name

    def __str__(self) -> str:
        place = ", ".join(part for part in (self.name, _place(self.line)) if part)
        return f"{place}: {self.cause}" if place else self.cause


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Put a file's name on any fault that is found in it."""
    try:
        yield
    except BadFile as error:
        error.name = name
        raise
