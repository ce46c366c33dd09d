"""Searching, filtering and sorting a report's rows."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest

from evaluation.reporting.report import Report
from workbench.paging import search_text

Row = dict[str, Any]
SAME = 5e-4  # Smaller than the report prints.
SHOWN: dict[str, Callable[[Row], bool]] = {
    "worse": lambda row: row["difference"] < -SAME,
    "better": lambda row: row["difference"] > SAME,
    "critical": lambda row: row["critical"],
    "lost": lambda row: row["lost"],
    "open": lambda row: row["open"] > 0,
}
SORTS = ("task", "baseline", "candidate", "difference", "open")


def task_rows(request: HttpRequest, report: Report) -> list[Row]:
    rows = report["tasks"]
    if shown := SHOWN.get(request.GET.get("show", "")):
        rows = [row for row in rows if shown(row)]
    if group := search_text(request, "group"):
        rows = [row for row in rows if group in row["groups"]]
    for word in search_text(request).casefold().split():
        rows = [
            row
            for row in rows
            if word in " ".join([row["task"], *(each["query"] for each in row["queries"])]).casefold()
        ]
    sort = request.GET.get("sort", "")
    column = sort.removeprefix("-") if sort.removeprefix("-") in SORTS else "difference"
    return sorted(rows, key=lambda row: row[column], reverse=sort.startswith("-"))
