"""A report as a file."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from evaluation.reporting.markdown import markdown_lines
from evaluation.reporting.report import Report
from evaluation.reporting.text import report_lines
from judging.formats.tables import write_csv

SCORES = ("baseline", "candidate", "difference")


class Format(NamedTuple):
    extension: str
    media_type: str
    write: Callable[[Report], Iterable[str]]


def content_gaps(report: Report) -> list[dict[str, Any]]:
    """The tasks that need writing rather than tuning, busiest first. A person's diagnosis outranks the report's."""

    def kind(row: dict[str, Any]) -> str:
        # While items are open, the answer may be among them.
        found = row["cause"]["kind"] if row["cause"] and not row["open"] else ""
        return (row.get("recorded") or {}).get("kind") or found

    gaps = (row for row in report["tasks"] if kind(row) == "content")
    return sorted(gaps, key=lambda row: (not row["critical"], -row["volume"]))


def gaps_csv(report: Report) -> Iterator[str]:
    rows = (
        (
            *(row[name] for name in ("task", "acceptance", "critical", "volume", "open")),
            "; ".join(each["query"] for each in row["queries"]),
            (row["cause"] or {}).get("message"),
            (row["recorded"] or {}).get("note"),
        )
        for row in content_gaps(report)
    )
    return write_csv(("task", "acceptance", "critical", "volume", "open_items", "queries", "finding", "note"), rows)


def _queries_csv(report: Report) -> Iterator[str]:
    def cells(row: dict[str, Any], query: dict[str, Any]) -> tuple[Any, ...]:
        cause, recorded = row["cause"] or {}, row.get("recorded") or {}
        return (
            *(row["task"], query["query"], "; ".join(row["groups"]), row["critical"], report["headline"]),
            *(round(scores[name], 6) + 0.0 for scores in (query, row) for name in SCORES),
            *(row["open"], cause.get("cause"), cause.get("message"), recorded.get("kind"), recorded.get("note")),
        )

    header = ("task", "query", "group", "critical", "measure", *SCORES, *(f"task_{name}" for name in SCORES))
    rows = (cells(row, query) for row in report["tasks"] for query in row["queries"])
    return write_csv((*header, "open_items", "cause", "finding", "recorded_cause", "note"), rows)


def _lines(lines: Callable[[Report], Iterable[str]]) -> Callable[[Report], Iterator[str]]:
    return lambda report: (f"{line}\n" for line in lines(report))


FORMATS = {
    "text": Format("txt", "text/plain", _lines(report_lines)),
    "markdown": Format("md", "text/markdown", _lines(markdown_lines)),
    "csv": Format("csv", "text/csv", _queries_csv),
    "json": Format("json", "application/json", _lines(lambda report: [json.dumps(report, indent=2, allow_nan=False)])),
}
