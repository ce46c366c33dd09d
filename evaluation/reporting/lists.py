"""The two runs' lists beside each other: how they overlap, how varied they are, and what moved."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evaluation.reporting.inputs import Inputs, RunFacts, grade_or_none
from evaluation.scoring.arrays import Ints, State, at_results
from evaluation.scoring.rules import Rules
from evaluation.scoring.verdict import Verdict

SIDES = ("baseline", "candidate")
MOST_OPEN = 200


def side_by_side(inputs: Inputs, queries: Sequence[int], depth: int) -> list[dict[str, Any]]:
    """Each query's two lists down to `depth`. A list that is missing is None."""
    shown = {each for run in inputs.runs for query in queries for each in run.results(query)[:depth]}
    names, items = inputs.name(shown), inputs.items
    grades, states, flags = items.grade.tolist(), items.state.tolist(), items.flagged.tolist()

    def results(side: int, query: int) -> list[dict[str, Any]]:
        own, other = inputs.runs[side], inputs.runs[1 - side].results(query)
        found = zip(own.results(query)[:depth], inputs.lists[side].item[query, :depth].tolist(), strict=False)
        return [
            {
                "rank": at + 1,
                "doc": names[destination].doc,
                "anchor": names[destination].anchor,
                "grade": grade_or_none(grades[item]) if item >= 0 else None,
                "state": State(states[item]).name.lower() if item >= 0 else "unjudged",
                "flagged": item >= 0 and flags[item],
                "repeat": bool(own.destinations[query, at] < 0),
                "misleading": bool(own.misleading[query, at]),
                "other_rank": other.index(destination) + 1 if destination in other else None,
            }
            for at, (destination, item) in enumerate(found)
        ]

    return [
        {"query": inputs.queries[query]}
        | {name: None if inputs.runs[side].missing[query] else results(side, query) for side, name in enumerate(SIDES)}
        for query in queries
    ]


def critical_queries(inputs: Inputs, rules: Rules, verdict: Verdict) -> list[dict[str, Any]]:
    """The order before and after for every query of a critical task, the failing ones first."""
    of_query = inputs.tasks.of_query
    queries = np.flatnonzero(inputs.tasks.critical[of_query]).tolist()
    results = dict.fromkeys(verdict.standing, "standing")
    for finding in verdict.findings:
        if finding.rule == "critical" and finding.query is not None:
            results[finding.query] = "fail" if finding.certain else "open"
    rows = side_by_side(inputs, queries, rules.window)
    for query, row in zip(queries, rows, strict=True):
        row |= {"task": inputs.task_facts[of_query[query]].case_id, "result": results.get(query, "pass")}
        for side in SIDES:
            answers = (each["rank"] for each in row[side] or [] if (each["grade"] or 0) >= rules.threshold)
            row[f"{side}_rank"] = next(answers, None)
    return sorted(rows, key=lambda row: ("fail", "standing", "open", "pass").index(row["result"]))


def new_risks(inputs: Inputs, verdict: Verdict) -> list[dict[str, Any]]:
    """Flagged items that enter the candidate's window or rise in it."""
    findings = [each for each in verdict.findings if each.rule == "risk" and each.certain]
    names = inputs.item_names(each.item or 0 for each in findings)
    return [
        inputs.about(each.query or 0)
        | {"result": str(names[each.item or 0])}
        | {"baseline_rank": each.baseline_rank, "candidate_rank": each.candidate_rank}
        for each in findings
    ]


def open_items(inputs: Inputs, rules: Rules) -> list[dict[str, Any]]:
    """The first of the open items in the two windows, those of critical tasks first."""
    items, depth = inputs.items, rules.window
    critical_first = np.argsort(~inputs.tasks.critical[inputs.tasks.of_query], kind="stable")
    shown = np.hstack([each.item[critical_first, :depth] for each in inputs.lists]).ravel()
    waiting = shown[at_results(items.state != State.SETTLED, shown, False)]
    listed = waiting[np.sort(np.unique(waiting, return_index=True)[1])[:MOST_OPEN]].tolist()
    names = inputs.item_names(listed)
    return [
        {"task": inputs.task_facts[items.task[item]].case_id, "doc": names[item].doc, "anchor": names[item].anchor}
        | {"state": State(items.state[item]).name.lower()}
        for item in listed
    ]


def no_results(inputs: Inputs) -> list[dict[str, Any]]:
    """Queries for which a run returned nothing. Those that only the candidate leaves empty come first."""
    old, new = (~run.destinations[:, :1].any(axis=1) & ~run.missing for run in inputs.runs)
    queries = sorted(np.flatnonzero(old | new).tolist(), key=lambda query: (not new[query], old[query]))
    return [inputs.about(query) | {"baseline": bool(old[query]), "candidate": bool(new[query])} for query in queries]


def diversity(inputs: Inputs, depth: int) -> dict[str, float | None]:
    """Distinct pages over results in the window, as a mean over the lists that have any."""
    sections, pages = np.array(sorted(inputs.same_page.items()) or [(0, 0)]).T

    def share(run: RunFacts) -> float | None:
        top = np.abs(run.destinations[:, :depth])
        at = np.minimum(np.searchsorted(sections, top), len(sections) - 1)
        return _mean_ratio(_distinct(np.where(sections[at] == top, pages[at], top)), np.count_nonzero(top, axis=1))

    return {side: share(run) for side, run in zip(SIDES, inputs.runs, strict=True)}


def overlap(inputs: Inputs, depth: int) -> dict[str, Any]:
    """How alike the two windows are, over the queries that have both lists."""
    both = ~(inputs.runs[0].missing | inputs.runs[1].missing)
    old, new = (np.abs(run.destinations[both, :depth]) for run in inputs.runs)
    width = max(old.shape[1], new.shape[1], 1)
    old, new = (np.pad(top, [(0, 0), (0, width - top.shape[1])]) for top in (old, new))
    either = _distinct(np.hstack([old, new]))
    return {
        "queries": int(both.sum()),
        "jaccard": _mean_ratio(_distinct(old) + _distinct(new) - either, either),
        "identical": int((old == new).all(axis=1).sum()),
        "same_first": int((old[:, 0] == new[:, 0]).sum()),
    }


def _distinct(rows: Ints) -> Ints:
    """How many values other than 0 each row has."""
    return np.count_nonzero(np.diff(np.sort(rows, axis=1), axis=1, prepend=0), axis=1)


def _mean_ratio(parts: Ints, wholes: Ints) -> float | None:
    return float(np.mean(parts[wholes > 0] / wholes[wholes > 0])) if wholes.any() else None
