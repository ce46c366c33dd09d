"""How much a reviewer has left, and why they may be offered nothing."""

from dataclasses import dataclass
from statistics import median

from django.db.models import Count, QuerySet

from judging.domain.queue import WANTED, open_to
from judging.models import Item, Reviewer, State
from workbench.accounts.models import Project

RECENT = 50


@dataclass(frozen=True)
class Waiting:
    """What the open items that a reviewer is not being offered are waiting for."""

    postponed: int
    claimed: int
    assigned_elsewhere: int
    another_person: int
    editor: int


def left_for(reviewer: Reviewer) -> int:
    return 0 if reviewer.set_aside else _assigned(reviewer, open_to(reviewer))[0]


def pace(reviewer: Reviewer) -> float | None:
    """The reviewer's usual seconds per item, once a few have been timed."""
    timed = reviewer.judgments.filter(current=True, seconds__isnull=False).order_by("-id")
    seconds = [each or 0.0 for each in timed.values_list("seconds", flat=True)[:RECENT]]
    return median(seconds) if len(seconds) >= 3 else None


def waiting_for(reviewer: Reviewer) -> Waiting:
    project: Project = reviewer.project
    mine, elsewhere = _assigned(reviewer, open_to(reviewer))
    postponed, _ = _assigned(reviewer, open_to(reviewer).filter(pk__in=reviewer.postponements.values("item")))
    return Waiting(
        postponed=postponed,
        claimed=mine - postponed,
        assigned_elsewhere=elsewhere,
        another_person=project.items.filter(WANTED).exclude(state=State.SETTLED).count() - _open(reviewer),
        editor=project.items.filter(queued=True, state=State.DISPUTED, wanted=0).count(),
    )


def _open(reviewer: Reviewer) -> int:
    return open_to(reviewer).filter(task__project=reviewer.project).exclude(state=State.SETTLED).count()


def _assigned(reviewer: Reviewer, items: QuerySet[Item]) -> tuple[int, int]:
    """How many of the items are in tasks assigned to the reviewer, and how many are not."""
    tasks = reviewer.project.tasks.filter(retired=False)
    items = items.filter(task__in=tasks)
    if not (reviewer.groups or reviewer.locales):
        return items.count(), 0
    counts = dict(items.values_list("task").annotate(Count("pk")))
    rows = tasks.values_list("pk", "groups", "locale")
    mine = sum(counts.get(pk, 0) for pk, groups, locale in rows if reviewer.is_assigned(groups, locale))
    return mine, sum(counts.values()) - mine
