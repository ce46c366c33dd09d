"""How far the judging has come, and how well the reviewers agree. For editors and leads."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from django.db.models import Count, F, Q

from judging.domain.reviewing.agreement import IS_REVIEW, Agreement, Given, exact_share, kappa
from judging.domain.reviewing.shared_tasks import shared_tasks
from judging.models import Judgment, Reviewer, State, Task
from workbench.accounts.models import Project

SETTLED_FIRST = State.choices[::-1]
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

    @cached_property
    def states(self) -> list[dict[str, object]]:
        """Each state with its count, settled first."""
        return [{"label": label, "count": self.counts[state]} for state, label in SETTLED_FIRST]

    @property
    def bar(self) -> list[tuple[str, str, str]]:
        """The label, start and width of each state that has items, on a bar of 100."""
        parts, start, total = [], 0.0, self.total
        for state, label in SETTLED_FIRST:
            if self.counts[state]:
                parts.append((label, f"{start:.2f}", f"{(width := 100 * self.counts[state] / total):.2f}"))
                start += width
        return parts

    @property
    def in_words(self) -> str:
        parts = "".join(f"{self.counts[state]} {label}. " for state, label in SETTLED_FIRST if self.counts[state])
        return f"{parts}{self.total} in all."


def overall(project: Project) -> Tally:
    counts = project.items.filter(current=True).order_by().values_list("state").annotate(many=Count("*"))
    return Tally("All items", counts=Counter(dict(counts)))


def by_task(project: Project) -> list[Tally]:
    tallies = {task.pk: Tally(task.case_id, task) for task in shared_tasks(project) if not task.retired}
    # Naming every state lets SQLite read the groups off the index.
    items = project.items.filter(state__in=State.values, current=True)
    for state, _, task, number in items.values_list("state", "current", "task").annotate(many=Count("*")):
        if task in tallies:
            tallies[task].counts[state] = number
    return list(tallies.values())


def total_of(name: str, tallies: list[Tally]) -> Tally:
    return Tally(name, counts=Counter({state: sum(each.counts[state] for each in tallies) for state in State.values}))


def by_group(tasks: list[Tally]) -> list[Tally]:
    members = defaultdict(list)
    for tally in tasks:
        for group in tally.task.groups if tally.task else []:
            members[group].append(tally)
    return [total_of(group, members[group]) for group in sorted(members)]


@dataclass(frozen=True)
class Record:
    """What one reviewer has done."""

    reviewer: Reviewer
    judgments: int
    leaning: float | None  # Their grade less the others' mean, over the items that they share.
    shared: int
    checks: int
    checks_right: int


def records(project: Project, given: Given, agreement: Agreement) -> list[Record]:
    checked = Judgment.objects.filter(
        IS_REVIEW, item__in=list(project.items.filter(is_check=True).values_list("pk", flat=True))
    )
    counts = checked.values_list("reviewer").annotate(
        all=Count("pk"), right=Count("pk", filter=Q(blind_grade=F("item__grade")))
    )
    of_checks, leanings = {reviewer: rest for reviewer, *rest in counts}, agreement.leanings()
    found = []
    for reviewer in project.reviewers.order_by("folded_name"):
        judgments, (checks, right) = given.done[reviewer.pk], of_checks.get(reviewer.pk, (0, 0))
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


def most_disagreed(project: Project, given: Given, most: int = 10) -> list[dict[str, object]]:
    """The tasks whose shared items most often get different grades. Their conditions are probably too loose."""
    shared, differing = given.shared, given.differing
    ranked = sorted(
        (task for task in differing if shared[task] >= FEWEST_SHARED),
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
