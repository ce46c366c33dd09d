"""A log that is a table: a row per search, per click or result of a search, or per query with its counts."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from pathlib import PurePath

from judging.formats import limits
from judging.formats.cells import AMBIGUOUS_NUMBER, Number, is_total, json_in, plain_text, quote, read_mark, read_volume
from judging.formats.logs.joining import CLICK, IMPRESSION, SEARCH, Join
from judging.formats.logs.masking import shape
from judging.formats.logs.moments import read_moment
from judging.formats.logs.tally import Choices, Tally
from judging.formats.source import Source
from judging.formats.tables import Row, Table
from workbench.bar import Report
from workbench.errors import BadFile
from workbench.wording import count

_ABSENT = {"", "-", "–", "—", "null", "none", "nan", "n/a", "na", "#n/a", "\\n", "(not set)"}
_OF_CLICKS = {"clicked", "clicks", "click_rate", "position", "doc"}
_NO_RESULTS = re.compile(r"(?<![a-z])(?:no|zero|without)[ _-]?results?", re.IGNORECASE)


class FromZero(Exception):
    """A click at position 0, after others were read as counting from 1."""


class _Cells:
    """Reads values, and reports a fault without quoting them: a column that is mapped wrongly may name people."""

    def __init__(self, table: Table, choices: Choices) -> None:
        self.decimal_comma, self.choices = table.decimal_comma, choices

    def number(self, cells: dict[str, str], column: str, line: int) -> float | None:
        if not (cell := cells.get(column)):
            return None
        if cell.isdecimal() and len(cell) < 12:
            return int(cell)
        if cell.casefold() in _ABSENT:
            return None
        is_rate = column == "click_rate" and cell.endswith("%")
        text = cell.removesuffix("%").rstrip() if is_rate else cell
        if column in ("click_rate", "position"):  # Never in the thousands.
            text = Number(text)
        try:
            number = read_volume(text, line, decimal_comma=self.decimal_comma)
        except BadFile as error:
            if AMBIGUOUS_NUMBER.fullmatch(text):
                raise BadFile(error.cause.replace("the volume", f"under {column},"), line) from None
            if column in ("empty", "clicked") and (mark := _mark(column, cell)) is not None:
                return mark
            if column in ("results", "position") and cell == "-1":
                return None
            cause = f"under {column} is a value of the form {quote(shape(cell))}. Write a number that is 0 or more"
            raise BadFile(f"{cause}, or leave the column out.", line) from None
        if number > limits.LOGGED_SEARCHES:
            raise BadFile(f"under {column} is a number over {limits.LOGGED_SEARCHES:,.0f}. Check the column.", line)
        return number / 100 if is_rate else number

    def when(self, cells: dict[str, str], line: int) -> float | None:
        if not (cell := cells.get("date")) or (len(cell) < 10 and cell.casefold() in _ABSENT):
            return None
        return read_moment(cell, line, self.choices.dates)

    def shown(self, cells: dict[str, str], line: int) -> list[str] | None:
        if (cell := cells.get("shown", "")).casefold() in _ABSENT:
            return None
        if (listed := json_in(cell, "[", line)) is not None:
            return [str(plain_text(each, line)) for each in listed]
        separator = next((each for each in "|;," if each in cell), None)
        return [result for each in cell.strip("[]{}").split(separator) if (result := each.strip(" '\""))]

    def is_empty(self, cells: dict[str, str], shown: list[str] | None, line: int) -> bool | None:
        if (results := self.number(cells, "results", line)) is not None:
            return not results
        if "empty" in cells and (cells["empty"] or "results" not in cells):
            return bool(self.number(cells, "empty", line))
        return None if shown is None else not shown

    def result(self, cells: dict[str, str], line: int) -> tuple[bool, int | None, str]:
        """Whether the row tells of a click, and the position from 1 and the result that it names."""
        doc, number = str(cells.get("doc", "")), self.number(cells, "position", line)
        if doc and doc.casefold() in _ABSENT:
            doc = ""
        said = None
        if "event" in cells:
            said = "click" in cells["event"].casefold()
        if "clicked" in cells or "clicks" in cells:
            said = bool(said or self.number(cells, "clicked", line) or self.number(cells, "clicks", line))
        first = self.choices.first_position
        if number == 0 and first is None:
            if said or doc:
                raise FromZero
            if said is None and "doc" not in cells:
                raise BadFile(
                    "position 0 may be the top result, or mean that nothing was clicked. "
                    "Say what the top position is (--first-position 0 or 1).",
                    line,
                )
        position = None if number is None else (int(number) + (first == 0)) or None
        if number == 0 and not (said or doc) and "doc" in cells:
            position = None
        return bool(doc or position) if said is None else said, position, doc


@lru_cache(maxsize=256)
def _mark(column: str, cell: str) -> bool | None:
    try:
        return read_mark(column, cell, 0)
    except BadFile:
        return None


def read(source: Source, table: Table, tally: Tally, choices: Choices, report: Report) -> None:
    rest = iter(table.rows)
    if (first := next(rest, None)) is None:
        return
    rows, values, columns = chain([first], rest), _Cells(table, choices), table.columns
    is_counted = "searches" in columns and "search_id" not in columns
    if "search_id" in columns and "searches" in columns and columns.isdisjoint({"doc", "event"}):
        is_counted = True  # The ID only numbers the queries.
    named_so = bool(_NO_RESULTS.search(PurePath(source.name).name)) and columns <= {"query", "searches", "date"}
    tally.only_empty = choices.only_empty or named_so or ("filtered" in columns and is_counted)
    if is_counted:
        _counted(_without_total(source, rows, values), values, tally)
        source.notes += _estimates(columns)
    elif "search_id" in columns:
        _joined(source, rows, values, tally, columns, report)
    elif "click_rate" in columns:
        raise BadFile(
            "it has a click rate, so a row stands for several searches, but no column is known to say how many. "
            'Map that one to searches (--column "HEADING=searches").'
        )
    else:
        tally.may_be_counted = tally.format != "queries"
        _single(rows, values, tally, columns)


def _single(rows: Iterable[Row], values: _Cells, tally: Tally, columns: set[str]) -> None:
    for line, cells, _ in rows:
        is_empty = clicks = shown = None
        if len(columns) > 1 + ("date" in columns):
            if "event" in cells and not _is_search(cells["event"]):
                tally.left_out["that are other events, with no search ID"] += 1
                continue
            shown = values.shown(cells, line) if "shown" in cells else None
            is_empty = values.is_empty(cells, shown, line)
            if not _OF_CLICKS.isdisjoint(columns) and "event" not in cells:
                is_click, position, doc = values.result(cells, line)
                clicks = [(position, doc)] if is_click else []
        if (query := tally.query(cells.get("query", ""))) is not None:
            tally.search(query, values.when(cells, line), tally.only_empty or is_empty, clicks, shown or ())


def _is_search(event: str) -> bool:
    return bool(re.search("^$|search|query|results", event, re.IGNORECASE)) and "click" not in event.casefold()


def _joined(
    source: Source, rows: Iterable[Row], values: _Cells, tally: Tally, columns: set[str], report: Report
) -> None:
    join = Join(tally)
    for line, cells, _ in rows:
        id = str(cells.get("search_id", ""))
        id = f"\n{join.requests}" if id.casefold() in _ABSENT else id
        is_click, position, doc = values.result(cells, line)
        event, text = cells.get("event", ""), cells.get("query", "")
        is_search = _is_search(event) and bool(text or not (is_click or doc))
        query = tally.query(text, searches=is_search)
        if query is not None and is_search:
            shown = values.shown(cells, line)
            is_empty = tally.only_empty or values.is_empty(cells, shown, line)
            join.request(id, SEARCH, query, "", values.when(cells, line), is_empty, shown or ())
        if is_click:
            join.event(id, CLICK, query, "", position, doc)
        if doc and position and ("impression" in event.casefold() or (not event and "clicked" in columns)):
            join.event(id, IMPRESSION, query, "", position, doc)
    join.finish(report, 1, tracked=None if "event" in columns else not _OF_CLICKS.isdisjoint(columns))
    if join.stray_clicks:
        source.notes.append(f"Left out {count(join.stray_clicks, 'click')} whose search is not in the file.")


def _without_total(source: Source, rows: Iterable[Row], values: _Cells) -> Iterator[tuple[int, dict[str, str], float]]:
    """A spreadsheet's total would otherwise be a query with half of all the traffic."""
    so_far, seen, on_top = 0.0, 0, None
    for line, cells, _ in rows:
        searches = values.number(cells, "searches", line)
        is_labelled = is_total(cells.get("query", "")) or is_total(cells.get("date", ""))
        if is_labelled and searches and not (seen or on_top):  # Only the other rows can show what it is.
            on_top = line, cells, searches
            continue
        if is_labelled and searches and seen > 1 and searches >= round(so_far, 6):
            source.notes.append(f"Skipped the total on line {line}.")
            continue
        if searches is None and cells.get("query"):
            raise BadFile("the number of searches is blank. Write it, or leave that column out.", line)
        so_far, seen = so_far + (searches or 0), seen + 1
        yield line, cells, searches or 0
    if on_top and seen > 1 and on_top[2] >= round(so_far, 6):
        source.notes.append(f"Skipped the total on line {on_top[0]}.")
    elif on_top:
        yield on_top


def _counted(rows: Iterable[tuple[int, dict[str, str], float]], values: _Cells, tally: Tally) -> None:
    for line, cells, searches in rows:
        if not searches or (query := tally.query(str(cells.get("query", "")), searches=searches)) is None:
            continue
        empty, results, tracked, clicked, clicks, rate, position = (
            values.number(cells, column, line)
            for column in ("empty", "results", "tracked", "clicked", "clicks", "click_rate", "position")
        )
        if tally.only_empty:
            empty = searches
        elif isinstance(empty, bool) or (empty is None and results is not None):
            empty = searches * (empty if isinstance(empty, bool) else not results)
        tracked = searches if tracked is None else min(tracked, searches)
        if isinstance(clicked, bool):
            clicked *= tracked
        elif clicked is None and rate is not None:
            if rate > 1:
                raise BadFile("the click rate is over 1. Write it as a fraction, or with a % sign.", line)
            clicked = rate * tracked
        elif clicked is None and clicks is not None:
            clicked = min(clicks, tracked)
        for column, part, whole in (("empty", empty, searches), ("clicked", clicked, tracked)):
            if part and part > whole:
                raise BadFile(
                    f"{column} is more than the searches that it is among. Check what the columns mean.", line
                )
        if position is not None:
            position += values.choices.first_position == 0
        placed = clicked if clicked and position and position >= 1 else 0
        found = (0, 0) if empty is None else (searches, empty)
        followed = (0, 0) if clicked is None else (tracked, clicked)
        tally.add(query, values.when(cells, line), (searches, *found, *followed, placed, placed * (position or 0)))


def _estimates(columns: set[str]) -> Iterator[str]:
    if "results" in columns and "empty" not in columns:
        yield "A row's searches count as finding nothing only if its number of results is 0."
    if "clicks" in columns and columns.isdisjoint({"clicked", "click_rate"}):
        yield "Each click was taken as a search with a click, up to the row's searches, so the click rate may be high."
    if "position" in columns:
        yield "A row's position was taken as the mean position of its searches' highest clicks."
