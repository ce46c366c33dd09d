"""Sheets with a column of grades for each rater, such as Quepid's book CSV."""

import re

from judging.formats.columns import JUDGMENTS, RATER, RUN, listing
from judging.formats.grids import top_of
from judging.formats.source import Source

_GRADE = re.compile(r"-?\d{1,3}(?:[.,]\d+)?(?:[eE][+-]?\d+)?")
# Numbers that stand beside results, and are nobody's grades.
_NOT_A_NAME = re.compile(
    r"\b(?:row|index|id|no|number|count|clicks?|views|impressions|price|year|ctr|bm25|similarity|distance|weight|total"
    r"|sum|mean|average|avg|median|min|final|consensus|majority|agree(?:ment)?|diff(?:erence)?|unnamed)\b|^\W*$",
    re.IGNORECASE,
)


def find(source: Source) -> None:
    """Add such columns to the source's mapping, unless that already says where the grades are."""
    if {"grade", RATER}.isdisjoint(source.columns.values()):
        columns = {name: RATER for name in found(source) if name not in source.columns}
        if columns:
            source.columns = source.columns | columns
            source.notes.append(f"Read as one rater's grades each: {listing(columns)}.")


def found(source: Source) -> dict[str, str]:
    """A mapping for the columns that hold one rater's grades, in a table of results that has no grade column."""
    grid = top_of(source)
    if not grid or JUDGMENTS.missing(grid.header) != [("grade",)] or "rank" in RUN.found(grid.header):
        return {}
    cells = {
        name: [row[place] for row in grid.rows if row[place]]
        for place, name in enumerate(grid.header)
        if not (JUDGMENTS.column(name) or RUN.column(name) or _NOT_A_NAME.search(name.replace("_", " ")))
    }
    # A column that is blank so far may belong to someone who graded only later rows.
    names = [name for name, filled in cells.items() if 2 * sum(map(_is_grade, filled)) >= len(filled)]
    if "min" in map(str.casefold, grid.header):  # Alone, Max is someone's name.
        names = [name for name in names if name.casefold() != "max"]
    is_quepids = [name.casefold() for name in grid.header[:2]] == ["query", "docid"]
    if any(cells[name] for name in names) and (len(names) > 1 or is_quepids):
        return dict.fromkeys(names, RATER)
    return {}


def _is_grade(cell: str) -> bool:
    return bool(_GRADE.fullmatch(cell))
