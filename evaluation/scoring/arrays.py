"""What scoring works on: grades, queries and ranked lists as arrays."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]

NO_GRADE = -1
NO_RESULT = -1
NO_ITEM = -2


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
    return np.concatenate([values, np.full(2, otherwise, values.dtype)])[item]


def spread(sizes: Ints) -> tuple[Ints, Ints]:
    """Lay groups of these sizes end to end. Gives each entry's group and its place within the group."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    return group, np.arange(len(group)) - (np.cumsum(sizes) - sizes)[group]
