"""Which kind of file a table is, going by its header."""

from pathlib import PurePath

from judging.formats import raters
from judging.formats.columns import CORPUS, JUDGMENTS, LAYOUTS, PACK, RUN, Layout
from judging.formats.grids import Grid
from judging.formats.source import Source
from workbench.errors import BadFile


def kind_of(source: Source, grid: Grid) -> str:
    """Blank if the header fits no kind."""
    fitting = [kind for kind, layout in LAYOUTS.items() if _fits(layout, grid.header)]
    if ("judgments" in fitting and _is_graded(grid)) or raters.found(source):
        return "judgments"
    if "run" in fitting:
        return "run"
    if "corpus" in fitting and "pack" in fitting:
        # BEIR's queries and its corpus may both be just an ID and a text.
        name = PurePath(source.name).name.casefold()
        asks = "query" in RUN.found(grid.header) or len(PACK.found(grid.header)) > len(CORPUS.found(grid.header))
        return "pack" if asks or "quer" in name or "topic" in name else "corpus"
    return next(iter(fitting), "")


def _fits(layout: Layout, header: list[str]) -> bool:
    try:
        layout.match(header, 1)
    except BadFile:
        return False
    return True


def _is_graded(grid: Grid) -> bool:
    """A score is a ranker's, unless it is always one digit."""
    place = JUDGMENTS.match(grid.header, 1)["grade"]
    is_score = grid.header[place].casefold() == "score"
    return not is_score or all(len(row[place].removesuffix(".0").lstrip("-")) < 2 for row in grid.rows)
