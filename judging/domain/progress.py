"""How far the judging has come, and how well the reviewers agree. For editors and leads."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from django.db.models import Count, F, Max, Min, Q

from judging.domain.agreement import Agreement, exact_share, kappa, reviews
from judging.models import Reviewer, State, Task
from workbench.accounts.models import Project

FEWEST_SHARED = 3  # Items that a task needs two grades on before its disagreement means anything.


@dataclass
class Tally:
    """Items by state."""

    name: str
    task: Task | None = None
    counts: Counter[int] = field(default_factory=Counter)

    @property
    def total(self) -> int:
        return self.counts.total()

    @property
    def open(self) -> int:
        return self.total - self.counts[State.SETTLED]

    @property
    def states(self) -> list[dict[str, object]]:
        """Each state with its count, and its place and width on a bar of 100, settled first."""
        states, start = [], 0.0
        for state in reversed(State):
            width = 100 * self.counts[state] / (self.total or 1)
            states.append({"label": state.label, "count": self.counts[state], "x": start, "width": width})
            start += width
        return states


def overall(project: Project) -> Tally:
    counts = project.items.filter(current=True).order_by().values_list("state").annotate(Count("pk"))
    return Tally("All items", counts=Counter(dict(counts)))


def by_task(project: Project) -> list[Tally]:
    tallies = {task.pk: Tally(task.case_id, task) for task in project.tasks.filter(retired=False).order_by("id")}
    counts = project.items.filter(current=True).order_by().values_list("task", "state").annotate(Count("pk"))
    for task, state, number in counts:
        if task in tallies:
            tallies[task].counts[state] = number
    return list(tallies.values())


def by_group(tasks: list[Tally]) -> list[Tally]:
    counts: dict[str, Counter[int]] = defaultdict(Counter)
    for tally in tasks:
        for group in tally.task.groups if tally.task else []:
            counts[group] += tally.counts
    return [Tally(group, counts=counts[group]) for group in sorted(counts)]


@dataclass(frozen=True)
class Record:
    """What one reviewer has done."""

    reviewer: Reviewer
    judgments: int
    leaning: float | None  # Their grade less the others' mean, over the items that they share.
    shared: int
    checks: int
    checks_right: int


def records(project: Project, agreement: Agreement) -> list[Record]:
    check = Q(item__is_check=True)
    counts = (
        reviews(project)
        .values_list("reviewer")
        .annotate(
            all=Count("pk"),
            checks=Count("pk", filter=check),
            right=Count("pk", filter=check & Q(blind_grade=F("item__grade"))),
        )
    )
    done, leanings = {reviewer: rest for reviewer, *rest in counts}, agreement.leanings()
    found = []
    for reviewer in project.reviewers.order_by("folded_name"):
        judgments, checks, right = done.get(reviewer.pk, (0, 0, 0))
        if judgments or reviewer.member_id:
            leaning, shared = leanings.get(reviewer.pk, (None, 0))
            found.append(Record(reviewer, judgments, leaning, shared, checks, right))
    return found


def reviewer_pairs(project: Project, agreement: Agreement) -> list[dict[str, object]]:
    names = dict(project.reviewers.values_list("pk", "name"))
    return [
        {
            "names": sorted((names[one], names[other])),
            "items": table.total(),
            "exact": 100 * exact_share(table),
            "linear": kappa(table, 1),
            "quadratic": kappa(table, 2),
        }
        for (one, other), table in sorted(agreement.by_pair().items(), key=lambda each: -each[1].total())
    ]


def most_disagreed(project: Project, most: int = 10) -> list[dict[str, object]]:
    """The tasks whose shared items most often get different grades. Their conditions are probably too loose."""
    counted = reviews(project).filter(reviewer__set_aside=False, item__task__retired=False)
    spans = (
        counted.values("item").annotate(n=Count("pk"), low=Min("blind_grade"), high=Max("blind_grade")).filter(n__gt=1)
    )
    shared: Counter[int] = Counter()
    differing: Counter[int] = Counter()
    for task, low, high in spans.values_list("item__task", "low", "high").iterator(10_000):
        shared[task] += 1
        differing[task] += low != high
    ranked = sorted(
        (task for task in +differing if shared[task] >= FEWEST_SHARED),
        key=lambda task: (-differing[task] / shared[task], -shared[task], task),
    )[:most]
    tasks = Task.objects.in_bulk(ranked)
    return [
        {
            "task": tasks[pk],
            "shared": shared[pk],
            "differing": differing[pk],
            "percent": 100 * differing[pk] / shared[pk],
        }
        for pk in ranked
    ]
