"""How much a reviewer has left, and why they may be offered nothing."""

from dataclasses import dataclass
from statistics import median

from django.db.models import Exists, OuterRef, Q

from judging.domain.queue import assigned_tasks, expose, open_to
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
    """Each open item of an open pool is counted once. That gives their disputes away, which is recorded."""
    disputed = reviewer.project.items.filter(state=State.DISPUTED, queued=True)
    expose(reviewer, list(reviewer.judgments.filter(current=True, item__in=disputed).values_list("item", flat=True)))
    theirs, assigned = Q(Exists(open_to(reviewer).filter(pk=OuterRef("pk")))), assigned_tasks(reviewer)
    postponed = Q(pk__in=reviewer.postponements.values("item"))
    for_editors = Q(unsure=True) | Q(wanted=0)
    items = reviewer.project.items.filter(state__lt=State.SETTLED, queued=True)
    return Waiting(
        postponed=open_to(reviewer).filter(assigned, postponed).count(),
        claimed=items.filter(theirs, assigned, ~postponed).count(),
        assigned_elsewhere=items.filter(theirs, ~assigned).count(),
        another_person=items.filter(~theirs, ~for_editors).count(),
        editor=items.filter(~theirs, for_editors).count(),
    )
