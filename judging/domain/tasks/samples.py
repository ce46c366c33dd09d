"""What the sampling records say of today's pack: how each group was drawn, and what traffic it stands for."""

from collections import defaultdict
from dataclasses import dataclass
from math import fsum

from judging.models import Sample, Task
from workbench.accounts.models import Project

Kind = Sample.Kind


@dataclass(frozen=True)
class Origin:
    """One group's draws, oldest first."""

    group: str
    samples: list[Sample]
    tasks: int  # The drawn tasks that are still in it.
    share: float | None  # Of the logged searches: those that it stands for.

    @property
    def latest(self) -> Sample:
        return self.samples[-1]


def drawn_tasks(project: Project) -> dict[str, list[Task]]:
    """For each kind of group, the current tasks that were drawn for it and still have its label."""
    drawn = defaultdict(list)
    links = Sample.tasks.through.objects.filter(sample__project=project, task__retired=False)
    for link in links.exclude(sample__kind=Kind.HOLDOUT).select_related("sample", "task").order_by("task"):
        if link.sample.kind in link.task.groups:
            drawn[link.sample.kind].append(link.task)
    return drawn


def origins(project: Project) -> list[Origin]:
    samples, drawn = defaultdict(list), drawn_tasks(project)
    for sample in project.samples.select_related("pack"):
        samples[sample.kind].append(sample)
    found = []
    for kind in Kind.values:
        if tasks := drawn[kind]:
            searches, traffic = fsum(task.volume for task in tasks), samples[kind][-1].traffic
            if kind == Kind.TAIL:
                searches = _tail_searches(samples[kind][-1], tasks)
            found.append(Origin(kind, samples[kind], len(tasks), min(searches / traffic, 1.0) if traffic else None))
    return found


def _tail_searches(latest: Sample, tasks: list[Task]) -> float:
    """What the tail's tasks stand for: the last draw's population and their own searches, less what others took."""
    last = set(latest.tasks.values_list("pk", flat=True))
    earlier = fsum(task.volume for task in tasks if task.pk not in last)
    since = fsum(latest.project.samples.filter(pk__gt=latest.pk).values_list("searches", flat=True))
    return max(latest.population_searches + earlier - since, fsum(task.volume for task in tasks))


def stands_for(project: Project) -> dict[int, float]:
    """The searches that each tail task stands for, by its ID. Any other task stands for its own volume.

    Weighed by its own few searches, the tail would count for next to nothing, however much of the traffic it is. So
    its tasks share out the tail's searches. They were drawn with chances that follow their searches, which makes the
    shares equal, except that a task so frequent that it was sure to be drawn keeps its own volume.
    """
    if not (latest := project.samples.filter(kind=Kind.TAIL).last()):
        return {}
    tasks = sorted(drawn_tasks(project)[Kind.TAIL], key=lambda task: -task.volume)
    left, shares = _tail_searches(latest, tasks), {}
    for place, task in enumerate(tasks):
        shares[task.pk] = max(task.volume, left / (len(tasks) - place))
        left -= shares[task.pk]
    return shares


def share_text(share: float | None) -> str:
    """Only nothing is written as 0%, and only all as 100%."""
    if share is None:
        return "–"
    if share <= 0 or share >= 1:
        return f"{share:.0%}"
    return "< 0.1%" if share < 0.001 else f"{min(share, 0.999):.1%}"
