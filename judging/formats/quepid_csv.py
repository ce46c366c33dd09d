"""The tables that Quepid makes in the browser (general, detailed and snapshot), and the ratings that it takes in."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from judging.formats import xlsx
from judging.formats.cells import quote
from judging.formats.columns import JUDGMENTS, RUN, Layout
from judging.formats.graded import Graded, by_query, flat_ids
from judging.formats.grids import top_of
from judging.formats.parts import Parts
from judging.formats.records import clean_query
from judging.formats.run import read_lists
from judging.formats.source import Source
from judging.formats.tables import FORMULA, Row, Table, note_title, read_grid, write_csv
from workbench.errors import BadFile, Refused

_LAYOUT = Layout(
    "a table from Quepid",
    {
        "query": "query_text",
        "doc": "doc_id",
        "rank": "doc_position position",
        "rating": "",
        "information_need": "",
        "snapshot_name": "",
        # A case is a whole set of queries, so its ID is not a task's.
        **dict.fromkeys(("case_name", "case_id", "team_name", "snapshot_time"), ""),
    },
    required=(("query",),),
    keeps_others=True,
)


def looks_like(source: Source) -> bool:
    if not (grid := top_of(source)) or grid.format == "jsonl" or source.columns:
        return False
    found = _LAYOUT.found(grid.header)
    if {"snapshot_name", "doc"} <= found or {"team_name", "case_name"} <= found:
        return True
    # A snapshot written by hand needs only three of the columns.
    start, rest = [name.casefold() for name in grid.header[:3]], grid.header[3:]
    native = (RUN.found(rest) | JUDGMENTS.found(rest)) - {"title"}
    return start == ["query text", "doc id", "doc position"] and not native


def is_ratings(source: Source) -> bool:
    grid = top_of(source)
    return bool(grid and [name.casefold() for name in grid.header] == ["query", "docid", "rating"])


def read(source: Source) -> Parts:
    table, parts = _table(source), Parts()
    snapshots: dict[str, list[Row]] = defaultdict(list)
    for line, cells, fields in table.rows:
        if not (query := clean_query(cells["query"])):
            raise BadFile("the row has no query text. Add it, or remove the row.", line)
        task = parts.task(line, query, str(cells.get("information_need", "")))
        doc, grade = str(cells.get("doc", "")), str(cells.get("rating", ""))
        if grade and not doc:
            raise BadFile("the row has a rating but no Doc ID. Add it, or remove the row.", line)
        title = parts.document(line, doc, fields).title if doc else ""
        if doc and "rating" in cells:
            parts.grade(line, task, doc, grade)
        if "rank" in cells:
            result = {"query": query, "doc": doc, "rank": cells["rank"], "title": title}
            snapshots[cells.get("snapshot_name", "")].append((line, result, {}))
    parts.runs = {name: read_lists(source, Table({"rank"}, rows)) for name, rows in snapshots.items()}
    return parts


def _table(source: Source) -> Table:
    grid = top_of(source)
    if grid and grid.format == "xlsx":
        return xlsx.read_table(source, _LAYOUT)
    if not grid or not grid.separator:
        raise _LAYOUT.no_header()
    note_title(source, ([line] for line in islice(source.lines(), grid.above)))
    return read_grid(source, _rows(source.text.split("\n", grid.above)[-1], grid.separator, grid.above + 1), _LAYOUT)


def _rows(text: str, separator: str, line: int) -> Iterator[tuple[int, list[str]]]:
    """Quepid doubles every quote, but wraps only a cell with a comma or line break. So an odd number opens one."""
    end = rf"([{separator}\n]|\Z)"
    cell = re.compile(rf' *+(?:"((?:[^"]++|"")*+)" *+|(?=(?:"")*+(?!"))([^{separator}\n]*+)){end}')
    place = start = 0
    row: list[str] = []
    while place < len(text) or row:
        if not (found := cell.match(text, place)):
            raise BadFile('a quote opens a cell and is not closed. Close it, and write each quote within as "".', line)
        row.append((found[2] if found[1] is None else found[1]).replace('""', '"'))
        place = found.end()
        if found[3] != separator:
            yield line, row
            line, start, row = line + text.count("\n", start, place), place, []


def write_ratings(tasks: Iterable[Graded]) -> Iterator[str]:
    def rows() -> Iterator[tuple[str, str, int | None]]:
        for query, task in by_query(tasks, "Quepid"):
            if not task.grades:
                yield _inert(query), "", None
            yield from ((_inert(query), _inert(doc), grade) for doc, grade in flat_ids(task))

    return write_csv(("query", "docid", "rating"), rows())


def _inert(text: str) -> str:
    """Quepid would keep an apostrophe. It puts a space before a formula instead, and trims it on import."""
    if text.startswith("'") and FORMULA.match(text):
        raise Refused(f"Quepid's CSV cannot hold {quote(text)}: its apostrophe would be lost on import. Use RRE.")
    return f" {text}" if FORMULA.match(text) else text
