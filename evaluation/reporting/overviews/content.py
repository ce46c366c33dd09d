"""Two runs on different snapshots: how much of the change is the pages', and how much the ranking's.

Three things are scored: the old lists on the old content, the same lists on the new content, and the new lists on
the new content. Only the content differs in the first step, and only the ranking in the second.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from evaluation.reporting.causes import SAME
from evaluation.reporting.inputs import DESTINATION, GRADE, HELD, TASK, Inputs, grade_or_none
from evaluation.reporting.overviews import figures
from evaluation.reporting.report import count_open, unsealed
from evaluation.reporting.sentences import signed
from evaluation.scoring import significance
from evaluation.scoring.arrays import Floats, State
from evaluation.scoring.measures import task_weights
from evaluation.scoring.rules import Rules
from workbench.errors import Refused
from workbench.wording import count

LABEL = "The runs were made on different snapshots, so this is no ranking comparison and it has no verdict."
SCORES = ("old_on_old", "old_on_new", "new_on_new")
STEPS = {"content": (0, 1), "ranking": (1, 2), "total": (0, 2)}
FINDINGS = {
    "both": "Pages and ranking",
    "ranking": "Ranking regression",
    "content": "Changed page",
    "better": "Better",
    "same": "No change",
}


def content_on(
    old: Inputs, new: Inputs, fates: dict[int, str], rules: Rules, more: Sequence[str] = ()
) -> figures.Overview:
    """`old` has the baseline on its own snapshot, and `new` both runs on the candidate's.

    `fates` says which destinations were "changed", "removed" or "added" between the two.
    """
    holdout = figures.holdout_of(old)
    old, new = unsealed(old, holdout), unsealed(new, holdout)
    complete = ~(new.runs[0].missing | new.runs[1].missing)
    if not complete.any():
        raise Refused("No query of the pack has a list in both runs. Capture the runs again.")
    removed = [destination for destination, fate in fates.items() if fate == "removed"]
    old, new = old.asking(complete), new.asking(complete)
    old, new = _on_its_own_pages(old, new, []), _on_its_own_pages(new, old, removed)

    measures, weights = rules.measures(more), task_weights(old.tasks, rules.weighting)
    scores = np.concatenate([figures.task_scores(each, rules, measures) for each in (old, new)])
    overall = {name: _overall(scores[:, at], weights) for at, name in enumerate(measures)}
    counts, open_per_task = _open(old, new, fates, rules.window)
    results = _results(old, new, fates, rules.window)
    tasks = [
        {"task": facts.case_id, "queries": facts.queries, "critical": facts.critical}
        | _steps(three)
        | {"open": open_items, "results": results[task]}
        for task, (facts, three, open_items) in enumerate(
            zip(old.task_facts, scores[:, 0].T.tolist(), open_per_task, strict=True)
        )
    ]
    notes = figures.holdout_notes(int(holdout.sum()))
    if lacking := int((~complete).sum()):
        notes.append(f"Left out because a run has no list: {count(lacking, 'query', 'queries')}.")
    return {
        "kind": "content",
        "label": LABEL,
        "summary": _summary(rules.headline, overall[rules.headline], sum(open_per_task)),
        "headline": rules.headline,
        "measures": overall,
        "findings": dict.fromkeys(FINDINGS, 0) | Counter(row["finding"] for row in tasks),
        "open": counts,
        "tasks": sorted(tasks, key=lambda row: (list(FINDINGS).index(row["finding"]) > 2, row["total"], row["task"])),
        "policy": rules.as_dict(),
        "notes": notes,
    }


def _on_its_own_pages(inputs: Inputs, other: Inputs, removed: list[int]) -> Inputs:
    """A page that only the other snapshot holds earns nothing on this content, and is not in its ideal."""
    rows, elsewhere = inputs.rows, np.append(other.rows[other.rows[:, HELD] > 0, DESTINATION], removed)
    return replace(inputs, rows=rows[(rows[:, HELD] > 0) | ~np.isin(rows[:, DESTINATION], elsewhere)])


def _overall(three: Floats, weights: Floats) -> dict[str, Any]:
    means = (three @ weights).tolist()
    tests = significance.compare(np.array([three[end] - three[start] for start, end in STEPS.values()]), weights)
    return dict(zip(SCORES, means, strict=True)) | {
        step: {"difference": means[end] - means[start], "interval": list(test.interval), "p": test.p}
        for (step, (start, end)), test in zip(STEPS.items(), tests, strict=True)
    }


def _steps(three: list[float]) -> dict[str, Any]:
    steps = {step: three[end] - three[start] for step, (start, end) in STEPS.items()}
    # A new answer raises the ideal and so lowers the old lists. That is no loss if the new lists find it.
    by_content, by_ranking = max(steps["content"], steps["total"]) < -SAME, steps["ranking"] < -SAME
    if by_ranking:
        finding = "both" if by_content else "ranking"
    else:
        finding = "content" if by_content else "better" if steps["total"] > SAME else "same"
    return dict(zip(SCORES, three, strict=True)) | steps | {"finding": finding, "label": FINDINGS[finding]}


def _open(old: Inputs, new: Inputs, fates: dict[int, str], depth: int) -> tuple[dict[str, Any], list[int]]:
    """Open items on each content by state, and each task's open results. An absent page needs no grade."""
    counts, pairs = {}, set()
    for side, inputs, lacked in (("old", old, "added"), ("new", new, "removed")):
        gone = [destination for destination, fate in fates.items() if fate == lacked]
        task, destination, state = figures.window_results(inputs, depth)
        waiting = (state != State.SETTLED) & ~np.isin(destination, gone)
        counts[side] = count_open(state[waiting])
        pairs |= set(zip(task[waiting].tolist(), destination[waiting].tolist(), strict=True))
    per_task = Counter(task for task, _ in pairs)
    return counts, [per_task[task] for task in range(len(old.task_facts))]


def _results(old: Inputs, new: Inputs, fates: dict[int, str], depth: int) -> dict[int, list[dict[str, Any]]]:
    """For each task, the results in either window that the snapshots do not share, with their best ranks."""
    ranks: dict[tuple[int, int], list[int | None]] = defaultdict(lambda: [None, None])
    for side, run in enumerate(new.runs):
        top = run.destinations[:, :depth]
        for place, query in np.argwhere(np.isin(top, list(fates)).T).tolist():
            best = ranks[int(new.tasks.of_query[query]), int(top[query, place])]
            best[side] = best[side] or place + 1
    names, results = new.name({destination for _, destination in ranks}), defaultdict(list)
    before, after = (_grades(each, list(fates)) for each in (old, new))
    for (task, destination), (old_rank, new_rank) in ranks.items():
        results[task].append(
            {"result": str(names[destination]), "fate": fates[destination]}
            | {"baseline_rank": old_rank, "candidate_rank": new_rank}
            | {"old_grade": before.get((task, destination)), "new_grade": after.get((task, destination))}
        )
        results[task][-1]["message"] = _fate(results[task][-1])
    return results


def _grades(inputs: Inputs, destinations: list[int]) -> dict[tuple[int, int], int | None]:
    rows = inputs.rows[np.isin(inputs.rows[:, DESTINATION], destinations)][:, [TASK, DESTINATION, GRADE]]
    return {(task, destination): grade_or_none(grade) for task, destination, grade in rows.tolist()}


def _fate(result: dict[str, Any]) -> str:
    old, new = ("ungraded" if result[key] is None else f"grade {result[key]}" for key in ("old_grade", "new_grade"))
    said = {
        "changed": f"has other text ({old} before, {new} now)",
        "removed": f"was removed ({old} before)",
        "added": f"is new ({new})",
    }
    return f"'{result['result']}' {said[result['fate']]}."


def _summary(headline: str, scores: dict[str, Any], waiting: int) -> str:
    content, ranking = (signed(scores[step]["difference"]) for step in ("content", "ranking"))
    caveat = f" With {count(waiting, 'result')} still open, this is provisional." if waiting else ""
    return (
        f"{headline} goes from {scores['old_on_old']:.3f} to {scores['new_on_new']:.3f}: "
        f"{content} from the pages, and {ranking} from the ranking.{caveat}"
    )
