"""Writing a table as CSV, JSON Lines or a workbook, a row at a time. Each reads back as it was written."""

import json
from collections.abc import Iterable, Sequence
from itertools import chain
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple

from judging.formats.cells import quote, write_labels
from judging.formats.tables import FORMULA, write_csv
from workbench.errors import Refused

SHEET_ROWS, CELL_UNITS = 1_048_576, 32_767
_WIDTHS = {"text": 80, "rubric": 45, **dict.fromkeys(("query", "acceptance", "title", "reason", "link", "url"), 32)}


class Rows(NamedTuple):
    """A cell is text, a number, a truth value, None, or a list of labels."""

    columns: Sequence[str]
    rows: Iterable[Sequence[Any]]


def write_text(file: IO[bytes], chunks: Iterable[str]) -> None:
    file.writelines(chunk.encode() for chunk in chunks)


def as_csv(file: IO[bytes], table: Rows) -> None:
    write_text(file, write_csv(table.columns, _flat(table)))


def as_jsonl(file: IO[bytes], table: Rows) -> None:
    objects = (dict(zip(table.columns, row, strict=True)) for row in table.rows)
    write_text(file, (json.dumps(each, ensure_ascii=False) + "\n" for each in objects))


def as_xlsx(file: IO[bytes], table: Rows) -> None:
    """Text is stored as text, so no ID becomes a number and no cell a formula."""
    import xlsxwriter

    with (
        TemporaryDirectory() as folder,
        xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as book,
    ):
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        style = book.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
        number = book.add_format({"valign": "top"})
        sheet.freeze_panes(1, 0)
        for place, column in enumerate(table.columns):
            sheet.set_column(place, place, _WIDTHS.get(column, 14), style)
        for line, row in enumerate(chain([table.columns], _flat(table))):
            if line == SHEET_ROWS:
                raise Refused(f"A workbook holds at most {SHEET_ROWS:,} rows. Use CSV.")
            for place, value in enumerate(row):
                if type(value) in (int, float):
                    sheet.write_number(line, place, value, number)
                elif value not in (None, ""):
                    sheet.write_string(line, place, _stored(value), style if line else bold)


def _stored(value: str | bool) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    # An import takes one apostrophe off, and the library would take <r>…</r> for markup of its own.
    text = f"'{value}" if value[0] == "'" and FORMULA.match(value) else f" {value}" if value[:3] == "<r>" else value
    if len(text) * 2 > CELL_UNITS and len(text.encode("utf-16-le")) // 2 > CELL_UNITS:
        raise Refused(
            f"A workbook's cell holds at most {CELL_UNITS:,} characters, and {quote(text)} has more. Use CSV."
        )
    return text


def _flat(table: Rows) -> Iterable[Sequence[Any]]:
    if "group" not in table.columns:
        return table.rows
    return ([write_labels(cell) if isinstance(cell, list) else cell for cell in row] for row in table.rows)


TABLES = {"csv": as_csv, "xlsx": as_xlsx, "jsonl": as_jsonl}
