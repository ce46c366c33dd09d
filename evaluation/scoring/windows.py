"""The part of a run that a verdict reads, and how it lines up with the other run."""

import numpy as np

from evaluation.scoring.arrays import NO_RESULT, Ints, Lists


def window(lists: Lists, depth: int) -> Ints:
    """The items in the top `depth`, each at its first place only, and NO_RESULT elsewhere."""
    item = lists.item[:, :depth]
    return np.where(lists.repeat[:, :depth] | (item < 0), NO_RESULT, item).astype(np.int64, copy=False)


def pair_of_windows(baseline: Lists, candidate: Lists, depth: int) -> tuple[Ints, Ints]:
    """Both runs' windows at one width, which is at least 1."""
    before, after = window(baseline, depth), window(candidate, depth)
    width = max(before.shape[1], after.shape[1], 1)
    return _widen(before, width), _widen(after, width)


def _widen(item: Ints, width: int) -> Ints:
    return np.hstack([item, np.full((len(item), width - item.shape[1]), NO_RESULT)])


def ranks_in(other: Ints, item: Ints) -> Ints:
    """For each result, its item's rank from 1 in the same query's row of `other`; 0 if it is not there."""
    ranks = np.zeros(item.shape, np.int64)
    for column in range(other.shape[1]):
        ranks[item == other[:, column, None]] = column + 1
    ranks[item == NO_RESULT] = 0
    return ranks
