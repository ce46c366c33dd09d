"""How low and how high the headline could end, once the open items are graded and missing lists are known."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from evaluation.scoring.arrays import NO_RESULT, Bools, Floats, Ints, Items, Lists, State, Tasks
from evaluation.scoring.enumeration import extremes
from evaluation.scoring.formulas import share
from evaluation.scoring.measures import task_weights
from evaluation.scoring.relaxation import Ranges, most
from evaluation.scoring.rules import Rules
from evaluation.scoring.windows import pair_of_windows, window


class Span(NamedTuple):
    worst: Floats
    best: Floats


@dataclass(frozen=True)
class Bounds:
    """A span per task, and per item whether its ending could move the difference."""

    difference: Span
    baseline: Span
    candidate: Span
    swaying: Bools


class Overall(NamedTuple):
    """The worst and best of the headline."""

    baseline: tuple[float, float]
    candidate: tuple[float, float]
    difference: tuple[float, float]

    @classmethod
    def of(cls, bounds: Bounds, weights: Floats) -> "Overall":
        spans = (bounds.baseline, bounds.candidate, bounds.difference)
        return cls(*((float(np.sum(span.worst * weights)), float(np.sum(span.best * weights))) for span in spans))


def overall(
    rules: Rules, items: Items, tasks: Tasks, baseline: Lists, candidate: Lists, *, anywhere: bool = False
) -> Overall:
    bounds = bound(rules, items, tasks, baseline, candidate, anywhere=anywhere)
    return Overall.of(bounds, task_weights(tasks, rules.weighting))


def in_windows(items: Items, baseline: Lists, candidate: Lists, depth: int) -> Bools:
    seen = np.zeros(len(items.task) + 1, bool)
    seen[window(baseline, depth)] = seen[window(candidate, depth)] = True
    return seen[:-1]


def endings(items: Items, varying: Bools) -> tuple[Ints, Ints]:
    """Each item's lowest and highest grade when only the open ones among `varying` move. No grade counts as 0."""
    moves, now = varying & (items.state != State.SETTLED), np.maximum(items.grade, 0)
    if not moves.any():
        return now, now
    return np.where(moves, items.low, now), np.where(moves, items.high, now)


def bound(
    rules: Rules, items: Items, tasks: Tasks, baseline: Lists, candidate: Lists, *, anywhere: bool = False
) -> Bounds:
    """With `anywhere`, the open items outside the two windows end too, which can move the ideal."""
    ranges = _ranges(rules, items, tasks, baseline, candidate, anywhere)
    formula, queries = ranges.formula, np.bincount(tasks.of_query)
    depth = formula.depth or rules.window
    before, after = pair_of_windows(baseline, candidate, depth)
    difference, alone_before, alone_after = _present_lists(ranges, before, after)

    # A missing list adds anything from nothing to a perfect score.
    perfect = formula.perfect(depth)
    room_before, room_after = (ranges.by_task(lists.missing) * perfect for lists in (baseline, candidate))
    difference = Span((difference.worst - room_before) / queries, (difference.best + room_after) / queries)
    return Bounds(
        difference,
        Span(alone_before.worst / queries, (alone_before.best + room_before) / queries),
        Span(alone_after.worst / queries, (alone_after.best + room_after) / queries),
        ((ranges.low < ranges.high) & (difference.worst < difference.best)[ranges.task])[: len(items.task)],
    )


def _ranges(rules: Rules, items: Items, tasks: Tasks, baseline: Lists, candidate: Lists, anywhere: bool) -> Ranges:
    formula, count = rules.formula(items.top), len(tasks.critical)
    task = items.task
    if formula.has_ideal:
        # A missing list could bring any of its task's items into the window, and new ones into the ideal.
        gaps = np.bincount(np.concatenate([tasks.of_query[run.missing] for run in (baseline, candidate)]), None, count)
        seen, exposed = in_windows(items, baseline, candidate, rules.window), gaps[task] > 0
        low, high = endings(items, seen | exposed | anywhere)
        low, high = low * (items.in_ideal | seen), high * (items.in_ideal | seen | exposed)
        room = np.minimum(gaps, 1) * (formula.depth or 0) if formula.graded else gaps * rules.window
        strangers = np.repeat(np.arange(count), room)
        if strangers.size:
            task = np.concatenate([task, strangers])
            low = np.concatenate([low, np.zeros_like(strangers)])
            high = np.concatenate([high, np.full_like(strangers, items.top)])
    else:
        low, high = endings(items, in_windows(items, baseline, candidate, formula.depth or rules.window))
    if not formula.graded:
        # Grades on one side of the threshold are all alike, so a dispute between them is no choice at all.
        low, high = (np.clip(grades, rules.threshold - 1, rules.threshold) for grades in (low, high))
    return Ranges(formula, task, low, high, tasks.of_query, count)


def _present_lists(ranges: Ranges, before: Ints, after: Ints) -> tuple[Span, Span, Span]:
    """The spans of the difference and of each run, summed over each task's queries."""
    if (ranges.low == ranges.high).all():
        ideal = ranges.ideal(ranges.low)
        old, new = (share(ranges.by_task(ranges.totals(ranges.low, lists)), ideal) for lists in (before, after))
        return Span(new - old, new - old), Span(old, old), Span(new, new)
    nothing = np.full_like(before, NO_RESULT)
    difference = _relaxed(ranges, after, before)
    done, least, greatest = extremes(_read_by(ranges, before, after), after, before, _loose(ranges, difference))
    difference.worst[done], difference.best[done] = least, greatest
    return difference, _relaxed(ranges, before, nothing), _relaxed(ranges, after, nothing)


def _relaxed(ranges: Ranges, plus: Ints, minus: Ints) -> Span:
    return Span(0.0 - most(ranges, minus, plus), most(ranges, plus, minus))


def _loose(ranges: Ranges, relaxed: Span) -> Bools:
    """The tasks for which the relaxation may be wider than the truth."""
    formula, wide = ranges.formula, relaxed.worst < relaxed.best
    if formula.linear:
        return wide & (formula.family == "nDCG") & ((relaxed.best < 0) | (relaxed.worst > 0))
    return wide & (np.bincount(ranges.of_query) > 1) if formula.first_only else wide


def _read_by(ranges: Ranges, before: Ints, after: Ints) -> Ranges:
    """Pin the items found only in lists that both runs share: without an ideal, they cannot move the difference."""
    if ranges.formula.has_ideal:
        return ranges
    differ = (before != after).any(axis=1)
    read = np.zeros(len(ranges.task) + 1, bool)
    read[before[differ]] = read[after[differ]] = True
    return replace(ranges, high=np.where(read[:-1], ranges.high, ranges.low))
