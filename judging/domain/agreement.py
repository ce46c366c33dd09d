"""How far reviewers agree, from the grades that each gave before they could know another's."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, groupby, permutations
from operator import itemgetter

from django.db.models import QuerySet

from judging.models import Judgment
from workbench.accounts.models import Project

Pairs = Counter[tuple[int, int]]  # How often one grade met another on the same item.
Pattern = tuple[tuple[int, int], ...]  # One item's (reviewer, grade) pairs.


def reviews(project: Project) -> QuerySet[Judgment]:
    return Judgment.objects.filter(reviewer__project=project, current=True, blind_grade__isnull=False)


@dataclass(frozen=True)
class Agreement:
    """Items with the same reviewers and grades are counted together, which keeps every statistic quick."""

    top: int
    patterns: Counter[Pattern]

    @classmethod
    def of(cls, project: Project) -> "Agreement":
        counted = reviews(project).filter(reviewer__set_aside=False, item__task__retired=False)
        ordered = counted.order_by("item", "reviewer").values_list("item", "reviewer", "blind_grade")
        rows: Iterator[tuple] = ordered.iterator(10_000)
        patterns = Counter(tuple(row[1:] for row in of_item) for _, of_item in groupby(rows, itemgetter(0)))
        return cls(project.top, Counter({pattern: n for pattern, n in patterns.items() if len(pattern) > 1}))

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
