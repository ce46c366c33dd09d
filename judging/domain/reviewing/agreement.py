"""How far reviewers agree, from the grades that each gave before they could know another's."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import Any

import numpy as np
from django.db.models import ExpressionWrapper, F, IntegerField, Q

from judging.models import Judgment, State
from workbench.accounts.models import Project
from workbench.rows import Listed

Pairs = Counter[tuple[int, int]]  # How often one grade met another on the same item.
Pattern = tuple[tuple[int, int], ...]  # One item's (reviewer, grade) pairs.
GRADES = 16  # More than any scale has.
IS_REVIEW = Q(current=True, blind_grade__isnull=False)


@dataclass(frozen=True)
class Given:
    """A project's reviews. All but `done` leave out retired tasks and reviewers who are set aside."""

    done: Counter[int]  # By reviewer.
    patterns: Counter[Pattern]  # Of the items that have several reviews.
    shared: Counter[int]  # How many such items each task has.
    differing: Counter[int]  # And on how many the grades differ.


def given_in(project: Project) -> Given:
    aside = dict(project.reviewers.values_list("pk", "set_aside"))
    reviews = Judgment.objects.filter(IS_REVIEW, reviewer__in=aside).values_list("reviewer")
    packed = ExpressionWrapper(F("item") * GRADES + F("blind_grade"), IntegerField())
    reviewer, said = _unlisted(reviews.annotate(listed=Listed(packed)))
    given = Given(_counted(reviewer), Counter(), Counter(), Counter())

    graded, task = _graded_items(project)
    counts = np.isin(said // GRADES, graded) & ~np.isin(reviewer, [pk for pk in aside if aside[pk]])
    order = np.flatnonzero(counts)[np.lexsort((reviewer[counts], said[counts] // GRADES))]
    reviewer, (item, grade) = reviewer[order], np.divmod(said[order], GRADES)
    items, first, sizes = np.unique(item, return_index=True, return_counts=True)
    tasks = task[np.searchsorted(graded, items)]
    for size in set(sizes.tolist()) - {1}:
        at = first[sizes == size] + np.arange(size)[:, None]  # A column per item.
        for pattern, many in Counter(zip(*(reviewer[at] * GRADES + grade[at]).tolist(), strict=True)).items():
            given.patterns[tuple(divmod(each, GRADES) for each in pattern)] = many
        given.shared.update(_counted(tasks[sizes == size]))
        given.differing.update(_counted(tasks[sizes == size][np.ptp(grade[at], axis=0) > 0]))
    return given


def _graded_items(project: Project) -> tuple[np.ndarray, np.ndarray]:
    """Their IDs in order, and the task of each, unless it is retired. The rows are grouped as the index has them."""
    retired = set(project.tasks.filter(retired=True).values_list("pk", flat=True))
    graded = project.items.filter(state__gt=State.STALE)
    rows = graded.values_list("state", "current", "task").annotate(listed=Listed("pk"))
    tasks, items = _unlisted((task, listed) for _, _, task, listed in rows if task not in retired)
    order = np.argsort(items)
    return items[order], tasks[order]


def _unlisted(rows: Iterable[tuple[Any, ...]]) -> tuple[np.ndarray, np.ndarray]:
    """Rows of a key and its `Listed` numbers, as two columns. A row per number would cost more than all the rest."""
    keys, texts = [*zip(*rows, strict=True)] or [(), ()]
    repeated = np.repeat(np.array(keys, np.int64), [text.count(",") + 1 for text in texts])
    return repeated, np.fromstring(",".join(texts), np.int64, sep=",")


def _counted(values: np.ndarray) -> Counter[int]:
    return Counter(dict(zip(*(each.tolist() for each in np.unique(values, return_counts=True)), strict=True)))


@dataclass(frozen=True)
class Agreement:
    """Items with the same reviewers and grades are counted together, which keeps every statistic quick."""

    top: int
    patterns: Counter[Pattern]

    @classmethod
    def of(cls, project: Project, given: Given | None = None) -> "Agreement":
        return cls(project.top, (given or given_in(project)).patterns)

    @property
    def items(self) -> int:
        return self.patterns.total()

    @property
    def alpha(self) -> float | None:
        """Krippendorff's alpha with ordinal distances; None when there is nothing to disagree about."""
        together: dict[tuple[int, int], float] = defaultdict(float)
        given: Counter[int] = Counter()
        for pattern, items in self.patterns.items():
            for _, grade in pattern:
                given[grade] += items
            for (_, one), (_, other) in permutations(pattern, 2):
                together[one, other] += items / (len(pattern) - 1)
        place = {grade: sum(n for lower, n in given.items() if lower < grade) + given[grade] / 2 for grade in given}
        observed = sum(n * (place[one] - place[other]) ** 2 for (one, other), n in together.items())
        expected = sum(given[a] * given[b] * (place[a] - place[b]) ** 2 for a, b in permutations(given, 2))
        return 1 - (given.total() - 1) * observed / expected if expected else None

    def by_pair(self) -> dict[tuple[int, int], Pairs]:
        """For each two reviewers who shared items, their grades side by side."""
        tables: dict[tuple[int, int], Pairs] = defaultdict(Counter)
        for pattern, items in self.patterns.items():
            for (one, one_grade), (other, other_grade) in combinations(pattern, 2):
                tables[one, other][one_grade, other_grade] += items
        return tables

    def confusion(self) -> list[list[int]]:
        """Pairs of grades on one item: a row for the lower grade and a column for the higher."""
        met: Pairs = Counter()
        for table in self.by_pair().values():
            for grades, items in table.items():
                met[min(grades), max(grades)] += items
        return [[met[low, high] for high in range(self.top + 1)] for low in range(self.top + 1)]

    def leanings(self) -> dict[int, tuple[float, int]]:
        """For each reviewer, how far above the others' mean they grade on shared items, and on how many."""
        gaps: dict[int, float] = defaultdict(float)
        shared: Counter[int] = Counter()
        for pattern, items in self.patterns.items():
            total = sum(grade for _, grade in pattern)
            for reviewer, grade in pattern:
                gaps[reviewer] += items * (grade - (total - grade) / (len(pattern) - 1))
                shared[reviewer] += items
        return {reviewer: (gaps[reviewer] / items, items) for reviewer, items in shared.items()}


def kappa(table: Pairs, power: int) -> float | None:
    """Cohen's kappa, a disagreement weighing its distance to this power: 0 is plain, 1 linear and 2 quadratic."""
    rows: Counter[int] = Counter()
    columns: Counter[int] = Counter()
    for (one, other), items in table.items():
        rows[one] += items
        columns[other] += items
    observed = sum(items * abs(one - other) ** power for (one, other), items in table.items() if one != other)
    expected = sum(rows[a] * columns[b] * abs(a - b) ** power for a in rows for b in columns if a != b)
    return 1 - table.total() * observed / expected if expected else None


def exact_share(table: Pairs) -> float:
    return sum(items for (one, other), items in table.items() if one == other) / table.total()
