"""Gating a search function against a fixture from your own tests. It loads no Django and touches no database."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from evaluation.portable.gating import Gate
from evaluation.reporting.report import Report
from evaluation.reporting.text import report_lines
from judging.domain.content.addresses import is_web_url
from judging.formats.records import Hit, ListRecord

__all__ = ["assert_ships", "gate"]

Search = Callable[..., Iterable[Any]]
Where = str | PathLike[str]
CONDITIONS = ("version", "role", "locale", "filters")
DEEPEST, MOST_NAMED = 1000, 10


def gate(fixture: Where, search: Search, *, corpus: Where | None = None, unjudged: Where | None = None) -> Report:
    """Call `search` with each of the fixture's queries, and return the report that `gate --fixture --json` prints.

    `search` returns its results best first: each an ID, a URL, an `(id, anchor)` pair, or a mapping with `id`, `doc`
    or `url` and perhaps `anchor`. It is given the reader conditions that it has parameters for: `version`, `role`,
    `locale` and `filters`, or all of them as the dictionary `reader`.

    `corpus` is today's corpus file, in which changed content makes a grade stale. `unjudged` is a CSV file to write
    the results that still need judging to.
    """
    return _gate(fixture, search, corpus, unjudged)[0]


def assert_ships(
    fixture: Where, search: Search, *, corpus: Where | None = None, unjudged: Where | None = None
) -> Report:
    """Do as `gate` does, and raise an AssertionError that gives the reasons unless the verdict is ship."""
    __tracebackhide__ = True
    report, waiting = _gate(fixture, search, corpus, unjudged)
    if report["verdict"] == "ship":
        return report
    lines = list(report_lines(report))
    if waiting:
        lines += ["", f"Still to judge ({len(waiting):,}):", *(f"  {each}" for each in waiting[:MOST_NAMED])]
        file = str(unjudged) if unjudged else 'the file that unjudged="FILE.csv" writes'
        lines.append(f"Give {file} to 'workbench import judgments', have them judged, and export the fixture again.")
    raise AssertionError("\n".join(lines))


def _gate(fixture: Where, search: Search, corpus: Where | None, unjudged: Where | None) -> tuple[Report, list[str]]:
    checker = Gate(Path(fixture))
    if corpus:
        checker.check_corpus(Path(corpus))
    known = checker.held | {doc for _, doc, _ in checker.stored.items}
    conditions, records = _conditions_for(search), []
    for task in checker.stored.tasks:
        for query in task.queries:
            try:
                hits = _hits(search(query, **conditions(task.reader)), known)
            except Exception as error:
                error.add_note(f"While searching for “{query}”, a query of task '{task.case_id}'.")
                raise
            records.append(ListRecord(0, query, task.case_id, hits))
    gated = checker.judge(records, getattr(search, "__name__", type(search).__name__))
    if unjudged:
        Path(unjudged).write_text("".join(gated.unjudged_csv()), "utf-8", newline="")
    return gated.report, [f"{row.task}: {row.doc or row.url}{row.anchor and '#'}{row.anchor}" for row in gated.unjudged]


def _conditions_for(search: Search) -> Callable[[dict[str, str]], dict[str, Any]]:
    """From a task's reader conditions to keyword arguments. One that is not set leaves a default alone."""
    try:
        parameters = list(inspect.signature(search).parameters.values())
    except (TypeError, ValueError):  # Some built-in callables have no signature.
        parameters = []
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
    named = {each.name: each for each in parameters[1:] if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)}
    blanks = {name: "" for name in CONDITIONS if name in named and named[name].default is inspect.Parameter.empty}

    def arguments(reader: dict[str, str]) -> dict[str, Any]:
        given = {name: value for name, value in reader.items() if takes_any or name in named}
        return blanks | given | ({"reader": dict(reader)} if "reader" in named else {})

    return arguments


def _hits(results: Any, known: set[str]) -> list[Hit]:
    if isinstance(results, str | bytes | Mapping | set | frozenset) or not isinstance(results, Iterable):
        raise TypeError(f"The search must return its results in order, as a list, not {type(results).__name__}.")
    return [_hit(result, known) for result in islice(results, DEEPEST)]


def _hit(result: Any, known: set[str]) -> Hit:
    match result:
        case str() if result not in known and (is_web_url(result) or result.startswith("/")):
            hit = Hit(url=result)
        case (doc, anchor):
            hit = _hit(doc, known)._replace(anchor=_text(anchor))
        case Mapping():
            hit = Hit(*map(_text, (result.get("doc", result.get("id")), result.get("url"), result.get("anchor"))))
        case _:
            hit = Hit(_text(result))
    if not (hit.doc or hit.url):
        raise TypeError(f"The result {result!r} has no ID or URL.")
    return hit


def _text(value: Any) -> str:
    if not (value is None or isinstance(value, str) or hasattr(value, "__index__")):
        raise TypeError(f"{value!r} is not an ID, a URL or an anchor. Return text or whole numbers, without scores.")
    return "" if value is None else str(value).strip()
