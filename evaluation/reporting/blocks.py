"""A title, paragraphs and tables, as Markdown or as text for the terminal."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from evaluation.reporting import markdown


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]


Blocks = Iterator[str | Table]  # A title, and then paragraphs and tables.


def as_markdown(title: str, blocks: Iterable[str | Table]) -> Iterator[str]:
    yield f"## {markdown.escaped(title)}"
    for block in blocks:
        yield from ("", markdown.escaped(block)) if isinstance(block, str) else markdown.table(block.header, block.rows)


def as_text(title: str, blocks: Iterable[str | Table]) -> Iterator[str]:
    yield title
    for block in blocks:
        yield ""
        if isinstance(block, str):
            yield block
            continue
        rows = [[str(cell) for cell in row] for row in (block.header, *block.rows)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        yield from ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
