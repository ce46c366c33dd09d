"""Searching, filtering and sorting a report's rows."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from django.http import HttpRequest

from evaluation.reporting.causes import CAUSES, SAME
from evaluation.reporting.report import Report
from workbench.paging import search_text

Row = dict[str, Any]
SHOWN: dict[str, tuple[str, Callable[[Row], bool]]] = {
    "": ("Every task", lambda row: True),
    "worse": ("Worse", lambda row: row["difference"] < -SAME),
    "better": ("Better", lambda row: row["difference"] > SAME),
    "critical": ("Critical", lambda row: row["critical"]),
    "lost": ("Lost every answer", lambda row: row["lost"]),
    "open": ("With open items", lambda row: row["open"] > 0),
    "empty": ("With no results", lambda row: row["no_results"]),
    "failing": ("Failing or worse", lambda row: bool(row["cause"])),
}
COLUMNS = {"task": "Task", "baseline": "Baseline", "candidate": "Candidate", "difference": "Change", "open": "Open"}


def task_rows(request: HttpRequest, report: Report) -> list[Row]:
    rows, show = report["tasks"], request.GET.get("show", "")
    if show in CAUSES:
        rows = [row for row in rows if row["cause"] and row["cause"]["cause"] == show]
    elif show in SHOWN:
        rows = list(filter(SHOWN[show][1], rows))
    if group := search_text(request, "group"):
        rows = [row for row in rows if group in row["groups"]]
    for word in search_text(request).casefold().split()[:8]:
        rows = [row for row in rows if word in _text_of(row)]
    column, descending = _sort(request)
    return sorted(rows, key=lambda row: row[column], reverse=descending)


def _text_of(row: Row) -> str:
    return " ".join([row["task"], *(each["query"] for each in row["queries"])]).casefold()


def _sort(request: HttpRequest) -> tuple[str, bool]:
    sort = request.GET.get("sort", "")
    return (
        (sort.removeprefix("-"), sort.startswith("-")) if sort.removeprefix("-") in COLUMNS else ("difference", False)
    )


def columns(request: HttpRequest) -> list[dict[str, str]]:
    """Each column's heading, its present order if it has one, and the sort that a click on it asks for."""
    current, descending = _sort(request)
    order = "descending" if descending else "ascending"
    return [
        {"label": label, "order": order * (name == current), "sort": "-" * (name == current and not descending) + name}
        for name, label in COLUMNS.items()
    ]


def shows(report: Report) -> list[tuple[str, str, int]]:
    """The filters that would leave some rows, each with its label and their number."""
    rows = report["tasks"]
    causes = Counter(row["cause"]["cause"] for row in rows if row["cause"])
    counted = [(name, label, sum(map(holds, rows))) for name, (label, holds) in SHOWN.items()]
    counted += [(name, f"Cause: {label.lower()}", causes[name]) for name, (label, _) in CAUSES.items()]
    return [each for each in counted if each[2]]
