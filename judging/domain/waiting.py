"""How much a reviewer has left, and why they may be offered nothing."""

from dataclasses import dataclass
from statistics import median

from django.db.models import Exists, OuterRef, Q

from judging.domain.queue import assigned_tasks, open_to
from judging.models import Reviewer, State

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
    return 0 if reviewer.set_aside else open_to(reviewer).filter(assigned_tasks(reviewer)).count()


def pace(reviewer: Reviewer) -> float | None:
    """The reviewer's usual seconds per item, once a few have been timed."""
    timed = reviewer.judgments.filter(current=True, seconds__isnull=False).order_by("-id")
    seconds = [each or 0.0 for each in timed.values_list("seconds", flat=True)[:RECENT]]
    return median(seconds) if len(seconds) >= 3 else None


def waiting_for(reviewer: Reviewer) -> Waiting:
    """Each open item of an open pool is counted once."""
    theirs, assigned = Q(Exists(open_to(reviewer).filter(pk=OuterRef("pk")))), assigned_tasks(reviewer)
    postponed = Q(pk__in=reviewer.postponements.values("item"))
    for_editors = Q(unsure=True) | Q(wanted=0)
    kinds = {
        "postponed": theirs & assigned & postponed,
        "claimed": theirs & assigned & ~postponed,
        "assigned_elsewhere": theirs & ~assigned,
        "another_person": ~theirs & ~for_editors,
        "editor": ~theirs & for_editors,
    }
    unsettled = Q(state__lt=State.SETTLED) | (theirs & assigned & postponed)
    items = reviewer.project.items.filter(unsettled, queued=True)
    return Waiting(**{name: items.filter(kind).count() for name, kind in kinds.items()})
