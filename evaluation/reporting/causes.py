"""Where a failing or worsened task's answer was lost: the earliest step, from the content to the snippet."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import log2
from typing import Any

import numpy as np

from evaluation.reporting.inputs import DESTINATION, GRADE, HELD, TASK, Inputs, Named
from evaluation.scoring.arrays import Bools, Floats, at_results
from evaluation.scoring.rules import Rules
from workbench.wording import some

SAME = 5e-4  # A smaller change does not show in three decimals.
# Each cause's label, and the kind of failure that it is. The kind says whose it is to mend.
CAUSES = {
    "unknown": ("No answer is known", "content"),
    "changed": ("Gone or changed", "content"),
    "unretrieved": ("Not retrieved", "retrieval"),
    "displaced": ("Ranked too low", "retrieval"),
    "anchor": ("Right page, wrong section", "retrieval"),
    "crowded": ("Crowded out by one page", "retrieval"),
    "snippet": ("Misleading snippet", "presentation"),
}


@dataclass(frozen=True, slots=True)
class Loss:
    """`answer` and `others` are destinations. Ranks count from 1, and are None for one that a list lacks."""

    cause: str
    query: int
    depth: int
    answer: int = 0
    old_rank: int | None = None
    new_rank: int | None = None
    others: Sequence[int] = ()
    never_held: bool = False  # No snapshot has had the answer.
    is_background: bool = False  # The task keeps its answer, and what fell was graded lower.


def causes(inputs: Inputs, rules: Rules, changes: Floats, task_changes: Floats) -> dict[int, dict[str, Any]]:
    """The cause for each task that fails in the candidate or is worse there. `changes` has one entry per query."""
    of_query, (baseline, candidate) = inputs.tasks.of_query, inputs.runs
    depths = np.where(inputs.tasks.critical[of_query], rules.critical_depth, rules.window)
    had, has = (_answers_shown(inputs, rules, side, depths) for side in (0, 1))
    fails = np.count_nonzero(has & ~candidate.misleading[:, : rules.window], axis=1) == 0
    worse = (changes < 0) & (task_changes < -SAME)[of_query] & ~baseline.missing
    troubled = np.flatnonzero((fails | worse) & ~candidate.missing)
    # A task is explained by its worst query: one that lost its answer, or else the one that fell furthest.
    order = np.lexsort((~fails[troubled], changes[troubled], ~(fails & had.any(axis=1))[troubled]))
    _, firsts = np.unique(of_query[troubled[order]], return_index=True)
    finder = _Finder(inputs, rules)
    losses = [finder.loss(query, int(depths[query])) for query in troubled[order][firsts].tolist()]
    names = inputs.name({each for loss in losses for each in (loss.answer, *loss.others) if each})
    return {int(of_query[loss.query]): _described(loss, inputs.queries[loss.query], names) for loss in losses}


def _answers_shown(inputs: Inputs, rules: Rules, side: int, depths: np.ndarray) -> Bools:
    shown = at_results(inputs.items.grade >= rules.threshold, inputs.lists[side].item[:, : rules.window], False)
    return shown & (np.arange(shown.shape[1]) < depths[:, None])


def displacers(old: list[int], new: list[int], answer: int, depth: int) -> list[int]:
    """What took an answer's place: the top results that have passed it, or if none has, those above it."""
    above = list(dict.fromkeys(new[: min(depth, new.index(answer) if answer in new else depth)]))
    were_above = old[: old.index(answer)] if answer in old else []
    return [each for each in above if each not in were_above] or above


class _Finder:
    def __init__(self, inputs: Inputs, rules: Rules) -> None:
        self.inputs, self.rules = inputs, rules
        self.useful: dict[int, dict[int, int]] = defaultdict(dict)  # For each task, its destinations graded above 0.

        rows = inputs.rows[inputs.rows[:, GRADE] > 0]
        for task, destination, grade in rows[:, [TASK, DESTINATION, GRADE]].tolist():
            self.useful[task][destination] = grade
        self.unheld = set(rows[rows[:, HELD] == 0, DESTINATION].tolist())
        former = inputs.former[inputs.former[:, 2] >= rules.threshold]
        self.worth = rules.formula(inputs.top).worth.tolist()
        self.former = {task: destination for task, destination, _ in former.tolist()}

    def loss(self, query: int, depth: int) -> Loss:
        task = int(self.inputs.tasks.of_query[query])
        old, new = (run.results(query) for run in self.inputs.runs)
        grades = self.useful[task]
        known = [each for each, grade in grades.items() if grade >= self.rules.threshold]
        answers = [each for each in known if each not in self.unheld or each in old or each in new]
        if not answers:
            was = next(iter(known), self.former.get(task, 0))
            return Loss("changed" if was else "unknown", query, depth, was, never_held=bool(known))
        shown = [rank for rank, each in enumerate(new[:depth]) if each in answers]
        if shown and self.inputs.runs[1].misleading[query, shown].all():
            return Loss("snippet", query, depth, new[shown[0]], new_rank=shown[0] + 1)
        if shown:  # It still has an answer, so the cause is that of the result whose fall costs the headline most.
            depth, worth = self.rules.measure.depth or depth, self.worth
            fallen = max(
                grades, key=lambda each: worth[grades[each]] * (_seen(old, each, depth) - _seen(new, each, depth))
            )
            loss = self._retrieval(query, depth, old, new, [fallen])
            others = [each for each in loss.others if each not in answers] or loss.others
            return replace(loss, others=others, is_background=fallen not in answers)
        answers.sort(key=lambda each: (_place(old[:depth], each), _place(new, each), -grades[each]))
        return self._retrieval(query, depth, old, new, answers)

    def _retrieval(self, query: int, depth: int, old: list[int], new: list[int], answers: list[int]) -> Loss:
        page_of, answer = self.inputs.same_page.get, answers[0]
        if answer not in old[:depth]:  # The baseline had none either, so any answer would have done.
            pages = {page_of(each, each): each for each in answers}
            nearest = next((each for each in new if page_of(each, each) in pages), answer)
            answer = nearest if nearest in answers else pages[page_of(nearest, nearest)]
        old_rank, new_rank = (each.index(answer) + 1 if answer in each else None for each in (old, new))
        same_page = [each for each in new if each != answer and page_of(each, each) == page_of(answer, answer)]
        cause, others = "displaced", displacers(old, new, answer, depth)
        if new_rank is None or new_rank > depth:
            above = Counter(page_of(each, each) for each in new[: (new_rank or 1) - 1])
            if same_page and (new_rank is None or same_page[0] in new[:depth]):
                cause, others = "anchor", same_page
            elif new_rank is None:
                cause = "unretrieved"
            elif len(above) < depth:
                crowd = above.most_common(1)[0][0]
                sections = (each for each in new[:depth] if page_of(each, each) == crowd)
                cause, others = "crowded", list(dict.fromkeys(sections))
        return Loss(cause, query, depth, answer, old_rank, new_rank, others[:3])


def _place(results: list[int], destination: int) -> float:
    return results.index(destination) if destination in results else np.inf


def _seen(results: list[int], destination: int, depth: int) -> float:
    return 1 / log2(_place(results[:depth], destination) + 2)


def _described(loss: Loss, query: str, names: dict[int, Named]) -> dict[str, Any]:
    answer, others = str(names[loss.answer]) if loss.answer else None, [str(names[each]) for each in loss.others]
    label, kind = CAUSES[loss.cause]
    return {
        "cause": loss.cause,
        "label": label,
        "kind": kind,
        "query": query,
        "answer": answer,
        "baseline_rank": loss.old_rank,
        "candidate_rank": loss.new_rank,
        "displaced_by": others,
        "message": _message(loss, f"'{answer}'", some(others)),
    }


def _message(loss: Loss, answer: str, others: str) -> str:
    if loss.cause == "unknown":
        return "No destination has been graded acceptable for this task."
    if loss.never_held:
        return f"{answer} is graded acceptable, but no snapshot holds it."
    if loss.cause == "changed":
        return f"{answer} was acceptable, but this snapshot lacks it or has other text."
    if loss.cause == "snippet":
        return f"{answer} is at rank {loss.new_rank}, but its snippet misleads."
    if loss.new_rank is None:
        where = f"was at rank {loss.old_rank} and is no longer returned" if loss.old_rank else "is not returned"
    elif loss.old_rank and loss.old_rank < loss.new_rank:
        where = f"falls from rank {loss.old_rank} to {loss.new_rank}"
    else:
        where = f"is at rank {loss.new_rank}" + f", below the top {loss.depth}" * (loss.new_rank > loss.depth)
    because = {
        "unretrieved": f"; the list has {others} instead" if others else "; the list is empty",
        "displaced": f", displaced by {others}" if others else "",
        "anchor": f"; the list leads to {others} on the same page",
        "crowded": f", under several results from one page: {others}",
    }
    kept = "The answer stays, but the partly useful " * loss.is_background
    return f"{kept}{answer} {where}{because[loss.cause]}."
