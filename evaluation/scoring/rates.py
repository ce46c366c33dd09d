"""Rates from a log, and whether they changed. A log names no user, so days are the units that vary independently."""

from dataclasses import dataclass

import numpy as np

from evaluation.scoring.arrays import Bools, Floats
from evaluation.scoring.formulas import share
from evaluation.scoring.student import t_reach

COUNTS = ("searches", "counted", "empty", "tracked", "clicked", "placed", "positions")  # The last axis of `counts`.
# Each figure's hits and trials. A mean position is one over the share of the results read that ended in a click,
# which gives it a binomial floor too, though a log keeps only the positions' sum.
FIGURES = {
    "zero_results": ("empty", "counted"),
    "clicks": ("clicked", "tracked"),
    "position": ("placed", "positions"),
}
LEAST_SEARCHES, LEAST_DAYS = 30, 5  # In each span, for an interval.
DOUBT = 0.05
MOST_CARRIED = 0.8  # The correlation of one day with the next.


@dataclass(frozen=True)
class Rates:
    """One figure over one span, for each row."""

    is_position: bool
    searches: Floats  # That the figure rests on.
    share: Floats
    worth: Floats  # The number of independent trials that would vary as much. Never more than there were.
    freedom: Floats
    enough: Bools

    @property
    def value(self) -> Floats:
        return self._shown(self.share)

    def interval(self, reach: Floats | None = None) -> tuple[Floats, Floats]:
        """Wilson's, `reach` standard errors wide on each side; by default the 95% one."""
        reach = _reaches(DOUBT, self.freedom) if reach is None else reach
        ends = [self._shown(end) for end in wilson(self.share, self.worth, reach)]
        return np.minimum(*ends), np.maximum(*ends)

    def _shown(self, rate: Floats) -> Floats:
        return 1 / np.maximum(rate, 1e-12) if self.is_position else rate


@dataclass(frozen=True)
class Change:
    before: Rates
    after: Rates
    enough: Bools
    low: Floats
    high: Floats

    @property
    def is_clear(self) -> Bools:
        return self.enough & ((self.low > 0) | (self.high < 0))


def rates(counts: Floats, figure: str) -> Rates:
    """`counts` is rows by consecutive days by `COUNTS`."""
    hits, trials = (counts[..., COUNTS.index(name)] for name in FIGURES[figure])
    total, days = trials.sum(axis=1), np.count_nonzero(trials, axis=1)
    rate = np.clip(share(hits.sum(axis=1), total), 0, 1)
    # The jackknife: how far the rate moves when one day is left out. It stays honest when one day outweighs the rest.
    moves = share(hits - rate[:, None] * trials, total[:, None] - trials)
    squares = (moves**2).sum(axis=1)
    # A busy reader or a piece of news lasts for days, so days that resemble their neighbours count as fewer.
    carried = share((moves[:, 1:] * moves[:, :-1]).sum(axis=1), squares) + 1 / np.maximum(days, 1)
    carried = np.clip(carried, 0, MOST_CARRIED)
    variance = squares * share(days - 1.0, days) * (1 + carried) / (1 - carried)
    spread = rate * (1 - rate)
    worth = np.where(variance * total > spread, share(spread, variance), total)
    searches = hits.sum(axis=1) if figure == "position" else total
    freedom = np.maximum((share(total**2, (trials**2).sum(axis=1)) - 1) * (1 - carried) / (1 + carried), 1)
    enough = (searches >= LEAST_SEARCHES) & (days >= LEAST_DAYS)
    return Rates(figure == "position", searches, rate, np.maximum(worth, 1e-9), freedom, enough)


def changes(before: Floats, after: Floats, doubt: float) -> dict[str, Change]:
    """Each figure's change in each row. With no true change, the chance that any is clear is at most `doubt`."""
    pairs = {figure: (rates(before, figure), rates(after, figure)) for figure in FIGURES}
    compared = sum(int((old.enough & new.enough).sum()) for old, new in pairs.values())
    return {figure: _change(old, new, doubt / max(compared, 1)) for figure, (old, new) in pairs.items()}


def _change(old: Rates, new: Rates, doubt: float) -> Change:
    """Newcombe's interval from the two Wilson ones, with Welch's degrees of freedom."""
    first, second = ((each.share * (1 - each.share) + 1 / (each.worth + 1)) / each.worth for each in (old, new))
    reach = _reaches(doubt, (first + second) ** 2 / (first**2 / old.freedom + second**2 / new.freedom))
    (old_low, old_high), (new_low, new_high) = old.interval(reach), new.interval(reach)
    difference = new.value - old.value
    low = difference - np.hypot(new.value - new_low, old_high - old.value)
    high = difference + np.hypot(new_high - new.value, old.value - old_low)
    return Change(old, new, old.enough & new.enough, low, high)


def wilson(rate: Floats, trials: Floats, reach: Floats) -> tuple[Floats, Floats]:
    pull = reach**2 / trials
    middle, half = rate + pull / 2, np.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    return np.clip((middle - half) / (1 + pull), 0, rate), np.clip((middle + half) / (1 + pull), rate, 1)


def _reaches(doubt: float, freedom: Floats) -> Floats:
    return np.array([t_reach(doubt, max(int(each + 1e-6), 1)) for each in freedom.tolist()])
