"""The rules that look at single results: critical, risk and coverage."""

from dataclasses import dataclass

import numpy as np

from evaluation.scoring.arrays import NO_RESULT, Bools, Ints, Items, Tasks, at_results
from evaluation.scoring.rules import Rules
from evaluation.scoring.windows import ranks_in


@dataclass(frozen=True, slots=True)
class Finding:
    """A failure that is certain, or that some ending of the open items and missing lists would bring.

    The kinds are "below" for tolerance; "lost" and "absolute" for critical; "entered" and "rose" for risk;
    "too_many_lost" and "nothing_acceptable" for coverage.
    """

    rule: str
    certain: bool
    task: int | None = None
    query: int | None = None
    item: int | None = None
    kind: str = ""
    baseline_rank: int | None = None  # of `item`, from 1; None outside the window or in a missing list
    candidate_rank: int | None = None
    count: int | None = None  # for "too_many_lost": the fewest tasks lost if certain, otherwise the most


@dataclass(frozen=True)
class Pair:
    """Two runs' windows, and for each item whether it is acceptable now, must end so, and may end so."""

    rules: Rules
    items: Items
    tasks: Tasks
    before: Ints
    after: Ints
    before_missing: Bools
    after_missing: Bools
    now: Bools
    must: Bools
    may: Bools

    def any_query(self, per_query: Bools) -> Bools:
        return np.bincount(self.tasks.of_query[per_query], minlength=len(self.tasks.critical)) > 0

    def critical_lists(self) -> tuple[Ints, Ints, Ints]:
        """The queries of critical tasks, and their lists in each run down to the critical depth."""
        queries, depth = np.flatnonzero(self.tasks.critical[self.tasks.of_query]), self.rules.critical_depth
        return queries, self.before[queries, :depth], self.after[queries, :depth]


def _holds(marked: Bools, lists: Ints) -> Bools:
    return np.asarray(at_results(marked, lists, False).any(axis=1))


def standing_failures(pair: Pair) -> list[int]:
    queries, before, after = pair.critical_lists()
    present = ~(pair.before_missing | pair.after_missing)[queries]
    return queries[present & ~_holds(pair.may, before) & ~_holds(pair.may, after)].tolist()


def lost_tasks(pair: Pair) -> list[int]:
    had, has = pair.any_query(_holds(pair.now, pair.before)), pair.any_query(_holds(pair.now, pair.after))
    return np.flatnonzero(had & ~has & ~pair.any_query(pair.after_missing)).tolist()


def critical(pair: Pair) -> list[Finding]:
    queries, before, after = pair.critical_lists()
    absolute, present = pair.rules.critical == "absolute", ~pair.after_missing[queries]
    # An item in both lists cannot be acceptable in one alone.
    dropped = at_results(pair.may, before, False) & (ranks_in(after, before) == 0)
    surely_had = _holds(pair.must, before)
    could_lose = dropped.any(axis=1) | pair.before_missing[queries]
    possible = ~_holds(pair.must, after) & (could_lose | absolute)
    certain = present & ~_holds(pair.may, after) & (surely_had | absolute)
    lost = np.where(certain, surely_had, could_lose)

    # Name the best-placed answer that was dropped, and a sure one if there is one.
    place = (dropped.astype(int) + (dropped & at_results(pair.must, before, False))).argmax(axis=1)
    answer = np.where(lost & dropped.any(axis=1), before[np.arange(len(queries)), place], NO_RESULT)
    new_rank = ranks_in(pair.after[queries], answer[:, None])[:, 0]
    findings = []
    for row in np.flatnonzero(possible).tolist():
        query, kind = int(queries[row]), "lost" if lost[row] else "absolute"
        item, old_rank = (int(answer[row]), int(place[row]) + 1) if answer[row] != NO_RESULT else (None, None)
        task, sure = int(pair.tasks.of_query[query]), bool(certain[row])
        findings.append(Finding("critical", sure, task, query, item, kind, old_rank, int(new_rank[row]) or None))

    cornered = np.setdiff1d(_cornered(pair, queries, before, after), pair.tasks.of_query[queries[certain]])
    return [Finding("critical", True, task, kind="lost") for task in cornered.tolist()] + findings


def _cornered(pair: Pair, queries: Ints, before: Ints, after: Ints) -> Ints:
    """Tasks in which every grading fails some query, though perhaps not always the same one.

    Start with all that may be acceptable. A query whose candidate list then has no answer is saved only by its
    baseline having none either, which may in turn take the last answer from another query.
    """
    hoped = np.append(pair.may, False)
    while True:
        failing = ~pair.after_missing[queries] & ~hoped[after].any(axis=1)
        given_up = before[failing][at_results(hoped[:-1] & ~pair.must, before[failing], False)]
        if not given_up.size:
            return pair.tasks.of_query[queries[failing & _holds(pair.must, before)]]
        hoped[given_up] = False


def risk(pair: Pair) -> list[Finding]:
    flagged, findings = pair.items.flagged, []
    queries, places = np.nonzero(at_results(flagged, pair.after, False))
    moved = pair.after[queries, places]
    # A flagged item of the task could stand first in a candidate list that is missing.
    of_task: dict[int, list[int]] = {}
    for item in np.flatnonzero(flagged & pair.any_query(pair.after_missing)[pair.items.task]).tolist():
        of_task.setdefault(int(pair.items.task[item]), []).append(item)
    cases: list[tuple[int, int, int | None]] = []
    cases += zip(queries.tolist(), moved.tolist(), (places + 1).tolist(), strict=True)
    for query in np.flatnonzero(pair.after_missing).tolist():
        cases += [(query, item, None) for item in of_task.get(int(pair.tasks.of_query[query]), [])]
    for query, item, rank in cases:
        old_list = pair.before[query].tolist()
        old_rank = old_list.index(item) + 1 if item in old_list else None
        if old_rank is None or (rank or 1) < old_rank:
            certain = rank is not None and not pair.before_missing[query]
            task, kind = int(pair.tasks.of_query[query]), "rose" if old_rank else "entered"
            findings.append(Finding("risk", certain, task, query, item, kind, old_rank, rank))
    return findings


def coverage(pair: Pair) -> tuple[list[Finding], Bools]:
    """The findings, and the tasks whose ending bears on them."""
    must_have = pair.any_query(_holds(pair.must, pair.after))
    may_have = pair.any_query(_holds(pair.may, pair.after) | pair.after_missing)
    findings, undecided = [], np.zeros_like(must_have)
    if pair.rules.max_lost is not None:
        kept = np.zeros(len(pair.may) + 1, bool)
        kept[pair.after] = True
        surely = pair.any_query(_holds(pair.must, pair.before)) & ~may_have
        perhaps = pair.any_query(_holds(pair.may & ~kept[:-1], pair.before) | pair.before_missing) & ~must_have
        if perhaps.sum() > pair.rules.max_lost:
            certain = bool(surely.sum() > pair.rules.max_lost)
            count = int((surely if certain else perhaps).sum())
            findings.append(Finding("coverage", certain, kind="too_many_lost", count=count))
            undecided |= perhaps & ~surely
    if not must_have.any():
        findings.append(Finding("coverage", not may_have.any(), kind="nothing_acceptable"))
        undecided |= may_have
    return findings, undecided
