"""The one kind of error that is shown to people as it stands."""


class Refused(Exception):
    """The request cannot be carried out, and nothing was stored. The message says why and what to do."""


class BadFile(Refused):
    """A file is refused whole. `line` counts from 1; whoever opened the file fills in its name."""

    def __init__(self, cause: str, line: int | None = None, name: str = "") -> None:
        super().__init__(cause)
        self.cause, self.line, self.name = cause, line, name

    def __str__(self) -> str:
        place = ", ".join(part for part in (self.name, self.line and f"line {self.line}") if part)
        return f"{place}: {self.cause}" if place else self.cause
