"""One task of a comparison, close up: both lists of each query, with what people said of every result."""

from dataclasses import dataclass, replace
from typing import Any

from evaluation.domain import comparing
from evaluation.domain.gathering import catch_up, items_on
from evaluation.domain.policies import rules_of
from evaluation.models import Comparison
from evaluation.reporting.inputs import Inputs
from evaluation.reporting.lists import SIDES, side_by_side
from evaluation.reporting.report import report_on
from evaluation.scoring.rules import Rules
from judging.domain.content.lists import matching, requests_of
from judging.domain.reviewing.history import histories
from judging.domain.reviewing.snippets import snippet_text
from judging.formats.records import Hit
from judging.models import Content, Item, Reviewer, Snippet, Task
from workbench.database import one_moment


@dataclass(frozen=True)
class Inspection:
    rules: Rules
    row: dict[str, Any]  # The task's row of the report.
    queries: list[dict[str, Any]]  # Worst first, each with its scores, its lists and the answers that it misses.
    answers: list[Item]  # The acceptable ones on this snapshot, best first.
    snippets: list[dict[str, Any]]  # What the candidate shows for those in its window.


def inspect(comparison: Comparison, task: Task, lead: Reviewer, policy_version: str = "") -> Inspection:
    """The task must not be sealed. The lead sees its grades, and so is no longer offered those items."""
    rules = replace(rules_of(comparing.policy_for(comparison, policy_version)), weighting="task")
    snapshot = comparison.baseline.snapshot
    catch_up(comparison.project, snapshot)
    with one_moment():
        inputs, _ = comparing.inputs_of(comparison, [task])
        loaded = items_on(comparison.project, snapshot).filter(task=task).select_related("destination", "document")
        items = list(loaded.defer("document__text", "document__html"))
    [row] = report_on(inputs, rules)["tasks"]
    queries = side_by_side(inputs, range(len(task.queries)), rules.window)
    by_place = {(item.destination.doc, item.destination.anchor): item for item in items}
    answers = [item for item in items if (item.grade or 0) >= rules.threshold]
    results = []
    for side in SIDES:
        hits = matching(getattr(comparison, side), requests_of([task]), "raw__hits")
        for query, raw in zip(queries, hits, strict=True):
            for result, hit in zip(query[side] or [], raw or [], strict=False):
                result |= {"item": by_place.get((result["doc"], result["anchor"])), "snippet": snippet_text(Hit(*hit))}
                results.append(result)
    said = histories(lead, list({each["item"] for each in results if each["item"]} | set(answers)))
    for result in results:
        result["history"] = result["item"] and said[result["item"].pk]
    for at, (query, scores) in enumerate(zip(queries, row["queries"], strict=True)):
        query |= {"scores": scores, "missed": _missed(inputs, at, answers, rules.window)}
        query["first"] = {side: _first_answer(inputs, side, at, answers) for side in SIDES}
    queries.sort(key=lambda query: query["scores"]["difference"])
    held = [item for item in answers if item.digest != Content.GONE]
    held.sort(key=lambda item: (-(item.grade or 0), str(item.destination)))
    return Inspection(rules, row, queries, held, _snippets(task, queries, answers))


def _first_answer(inputs: Inputs, side: str, query: int, answers: list[Item]) -> int | None:
    wanted = {item.destination_id for item in answers}
    ranked = enumerate(inputs.runs[SIDES.index(side)].results(query), 1)
    return next((rank for rank, destination in ranked if destination in wanted), None)


def _snippets(task: Task, queries: list[dict[str, Any]], answers: list[Item]) -> list[dict[str, Any]]:
    """Each once, the misleading ones first."""
    checked = set(Snippet.objects.filter(task=task, checked=True).values_list("destination", "text"))
    results = (each for query in queries for each in query["candidate"] or [])
    shown = {
        (each["item"].destination_id, each["snippet"]): each
        for each in results
        if each.get("snippet") and each["item"] in answers
    }
    rows = (result | {"checked": key in checked} for key, result in shown.items())
    return sorted(rows, key=lambda row: not row["misleading"])


def _missed(inputs: Inputs, query: int, answers: list[Item], window: int) -> list[dict[str, Any]]:
    """The known answers that are not in the candidate's window, with their rank in each list."""
    old, new = (run.results(query) for run in inputs.runs)

    def rank(results: list[int], item: Item) -> int | None:
        return results.index(item.destination_id) + 1 if item.destination_id in results else None

    missed = [item for item in answers if item.destination_id not in new[:window]]
    rows = [{"item": item, "baseline": rank(old, item), "candidate": rank(new, item)} for item in missed]
    return sorted(rows, key=lambda row: (row["baseline"] or len(old) + 1, row["candidate"] or len(new) + 1))
