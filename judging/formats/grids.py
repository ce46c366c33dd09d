"""Any table as a header and rows of cells, before it is known what the columns mean."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from judging.formats import delimited, jsonl, xlsx
from judging.formats.cells import plain_text
from judging.formats.columns import known_columns
from judging.formats.source import Source
from judging.formats.tables import HEADER_WITHIN, read_cell
from workbench.errors import BadFile


class Grid(NamedTuple):
    """`above` counts the lines before the header. Only delimited text has a `separator`."""

    format: str
    header: list[str]
    rows: list[list[str]]
    above: int = 0
    separator: str = ""


def top_of(source: Source) -> Grid | None:
    """The header and the first rows. A fault in a row ends them, and is left for the import to report."""
    return source.once(_top_of)


def _top_of(source: Source) -> Grid | None:
    if xlsx.looks_like(source):
        grids = [_grid("xlsx", top) for top in xlsx.tops(source).values()]
    elif jsonl.looks_like(source):
        return _objects(source)
    else:
        grids = [_grid("csv", delimited.sample(source, each), each) for each in delimited.SEPARATORS]
    best = max(filter(None, grids), key=lambda grid: (known_columns(grid.header), len(grid.header)), default=None)
    if best and best.separator:
        if len(best.header) < 2:
            return None
        rows = (row for _, row in delimited.rows(source, best.separator, best.above))
        return best._replace(rows=_fitted(islice(_until_fault(rows), 1, HEADER_WITHIN), len(best.header)))
    return best


def _grid(format: str, top: list[list[str]], separator: str = "") -> Grid | None:
    """The header is the first row to name two known columns, or else the first that is as wide as most."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in top]
    if not any(filled):
        return None
    usual = max(Counter(filter(None, filled)).items(), key=lambda seen: seen[::-1])[0]
    known = (place for place, row in enumerate(top) if known_columns(row) > 1)
    place = next(chain(known, (place for place, width in enumerate(filled) if width >= usual)))
    header = [read_cell(name) for name in top[place]]
    while header and not header[-1]:
        header.pop()
    return Grid(format, header, _fitted(top[place + 1 :], len(header)), place, separator)


def _fitted(rows: Iterable[list[str]], width: int) -> list[list[str]]:
    return [[read_cell(cell) for cell in [*row, *[""] * width][:width]] for row in rows if "".join(row).strip()]


def _until_fault(rows: Iterable[list[str]]) -> Iterator[list[str]]:
    with suppress(BadFile):
        yield from rows


def _objects(source: Source) -> Grid | None:
    objects = []
    with suppress(BadFile):
        for line, values in islice(jsonl.read_objects(source.text), HEADER_WITHIN):
            objects.append({plain_text(name, line): plain_text(value, line) for name, value in values.items()})
    header = list(dict.fromkeys(chain.from_iterable(objects)))
    return Grid("jsonl", header, [[each.get(name, "") for name in header] for each in objects]) if header else None
