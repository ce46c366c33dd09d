"""How much a reviewer has left, and why they may be offered nothing."""

from dataclasses import dataclass
from statistics import median

from django.db.models import Exists, OuterRef, Q

from judging.domain.reviewing.queue import assigned_tasks, count_open_to, expose, open_to
from judging.models import Reviewer, State

RECENT, LOOKED_AT = 50, 500  # Imported judgments and corrections have no time.


@dataclass(frozen=True)
class Waiting:
    """What the open items that a reviewer is not being offered are waiting for."""

    postponed: int
    claimed: int
    assigned_elsewhere: int
    another_person: int
    editor: int


def left_for(reviewer: Reviewer, *, most: int | None = None) -> int:
    """Counting them all takes time that grows with the pool."""
    if reviewer.set_aside:
        return 0
    return open_to(reviewer).filter(assigned_tasks(reviewer))[:most].count() if most else count_open_to(reviewer)


def pace(reviewer: Reviewer) -> float | None:
    """The reviewer's usual seconds per item, once a few have been timed."""
    latest = reviewer.judgments.filter(current=True).order_by("-id").values_list("seconds", flat=True)[:LOOKED_AT]
    seconds = [each for each in latest if each is not None][:RECENT]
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
