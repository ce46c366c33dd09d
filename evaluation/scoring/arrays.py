"""What scoring works on: grades, queries and ranked lists as arrays."""

from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]

NO_GRADE = -1
NO_RESULT = -1
NO_ITEM = -2
WIDEST_TABLE = 50_000_000


class State(IntEnum):
    UNJUDGED = 0
    STALE = 1
    PARTIAL = 2
    DISPUTED = 3
    SETTLED = 4


@dataclass(frozen=True)
class Items:
    """One entry per item, in any order."""

    top: int  # the best grade on the scale
    task: Ints  # index of the item's task
    grade: Ints  # the grade in force, or NO_GRADE
    low: Ints  # the lowest grade it could end as
    high: Ints  # the highest
    state: Ints
    flagged: Bools
    in_ideal: Bools  # false for a document that has left the snapshot


@dataclass(frozen=True)
class Tasks:
    """One entry per task, but for `of_query`, which has one per query. Every task has a query."""

    of_query: Ints  # index of each query's task, ascending
    critical: Bools
    volume: Floats


@dataclass(frozen=True)
class Lists:
    """One run: a row per query and a column per rank."""

    item: Ints  # index into Items; NO_RESULT past the list's end; NO_ITEM for a result nobody pooled or judged
    repeat: Bools  # the destination stands earlier in the same list
    missing: Bools  # per query: failed or never captured, so that the row is all NO_RESULT


def at_results(values: NDArray, item: Ints, otherwise: float) -> NDArray:
    """Look up a value per item at each result. NO_RESULT and NO_ITEM index the two entries added at the end."""
    return np.concatenate([values, np.full(2, otherwise, values.dtype)]).take(item)


def spread(sizes: Ints) -> tuple[Ints, Ints]:
    """Lay groups of these sizes end to end. Gives each entry's group and its place within the group."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    return group, np.arange(len(group)) - (np.cumsum(sizes) - sizes)[group]


def items_at(task: Ints, destination: Ints, of_query: Ints, results: Ints) -> Ints:
    """The item at each of `results`, which has a row of destinations per query and 0 where there is none.

    Each task in turn writes its items into one table by destination, which is several times as fast as searching.
    """
    span = 1 + int(max(destination.max(initial=0), results.max(initial=0)))
    if span > WIDEST_TABLE:
        used = np.unique(np.concatenate([[0], destination, results.ravel()]))
        destination, results, span = np.searchsorted(used, destination), np.searchsorted(used, results), len(used)
    order, tasks = np.argsort(task, kind="stable"), np.arange(of_query.max(initial=-1) + 2)
    item_starts, query_starts = (np.searchsorted(each, tasks).tolist() for each in (task[order], of_query))
    places, values = destination[order], order - NO_ITEM
    # Entries are stored less NO_ITEM, so that the table can start as zeros, which take no memory until written.
    table, found = np.zeros(span, np.int32), np.empty(results.shape, np.int32)
    table[0] = NO_RESULT - NO_ITEM
    for (first, last), (top, bottom) in zip(pairwise(item_starts), pairwise(query_starts), strict=True):
        own = places[first:last]
        table[own] = values[first:last]
        found[top:bottom] = table.take(results[top:bottom])
        table[own] = 0
    return np.add(found, NO_ITEM, dtype=np.int64)
