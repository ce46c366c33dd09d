"""The columns of a blind judging sheet."""

from judging.formats.columns import JUDGMENTS
from judging.formats.grids import top_of
from judging.formats.source import Source
from workbench.errors import BadFile

SHOWN = ("query", "acceptance", "reader", "title", "text", "link", "rubric")
TO_FILL = ("grade", "cant_tell", "risk", "reason", "reviewer")
COLUMNS = (*SHOWN, *TO_FILL, "task", "doc", "anchor", "sheet_key")
KEY_PREFIX = "k"  # Without it, a spreadsheet would turn some keys into numbers.


def check_sheet(source: Source) -> None:
    """Only its key ties a row to the content that it showed."""
    header = grid.header if (grid := top_of(source)) else []
    if {"rubric", "cant_tell"} <= set(map(str.casefold, header)) and "sheet_key" not in JUDGMENTS.found(header):
        raise BadFile("this judging sheet has lost its sheet_key column. Put it back from the sheet as it was sent.")
