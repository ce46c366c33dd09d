"""Storing what a reviewer says of an item."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet, Subquery

from judging.domain.locking import bump_revision, locked, shared
from judging.domain.reviewing.ledger import Ledger
from judging.domain.reviewing.queue import postpone, reclaim
from judging.models import Exposure, Item, Judgment, Reviewer
from judging.models.judgment import CODES
from workbench.accounts.models import Project
from workbench.bulk import prepared
from workbench.errors import Refused
from workbench.text import storable

LONGEST_REASON = 5000
LONGEST_LOOK = 600.0  # Seconds. Anything longer was a break, and says nothing of pace.


class Action(StrEnum):
    GRADE = "grade"
    UNSURE = "unsure"
    LATER = "later"
    UNDO = "undo"


@dataclass(frozen=True)
class Answer:
    """One press of a button on the judging page."""

    item: str
    action: Action = Action.GRADE
    grade: int | None = None
    risk: bool = False
    reason: str = ""
    codes: tuple[str, ...] = ()
    token: str = ""
    seconds: float | None = None
    first: bool = False  # The page showed no earlier answer, so this must not replace one.


def check_grade(project: Project, grade: int | None) -> None:
    if grade is None or not 0 <= grade <= project.top:
        raise Refused(f"Choose a grade from 0 to {project.top}.")


def check_reason(reason: str) -> str:
    if len(reason) > LONGEST_REASON:
        raise Refused(f"A reason has at most {LONGEST_REASON:,} characters.")
    return storable(reason.replace("\r\n", "\n")).strip()


def record(reviewer: Reviewer, answer: Answer) -> None:
    """Store an answer once, however often it is sent and whether or not the reviewer still holds the item."""
    judgment = _judgment(reviewer, answer)
    # An undo claims the item again, and claims are made one at a time.
    with (locked if answer.action == Action.UNDO else shared)(reviewer.project):
        pair = _hold_pair(answer.item, reviewer.project_id, reviewer.pk)
        item = next((each for each in pair if each.key == answer.item), None)
        if item is None:
            raise Refused("This item is no longer in the project.")
        if answer.action == Action.LATER:
            postpone(reviewer, item)
            return
        reviewer.set_aside = item.aside  # A lead may have changed it while this waited for the lock.
        ledger = Ledger(pair)
        current = ledger.current(item, reviewer.pk)
        is_new = not _is_repeat(judgment, ledger.judgments[item.pair], current)
        if is_new and current and answer.first:
            _keep_unseen(current, judgment, ledger.flags(item))
        if is_new:
            ledger.add_judgment(item, judgment, exposed=item.exposed)
            ledger.save()
            bump_revision(reviewer.project)
        if answer.action == Action.UNDO and (is_new or not (current and current.answers)):
            reclaim(reviewer, item)


def _keep_unseen(current: Judgment, judgment: Judgment, flags: Sequence[object]) -> None:
    if current.answers:
        raise Refused("You had already answered it in another window. That answer stands: correct it under My grades.")
    if current in flags and not judgment.risk:  # A flag that was imported under this name, with no grade.
        judgment.risk, judgment.reason = True, "\n".join(filter(None, [current.reason, judgment.reason]))


def _judgment(reviewer: Reviewer, answer: Answer) -> Judgment:
    judgment = Judgment(reviewer=reviewer, token=answer.token)
    if answer.action == Action.LATER and answer.risk:
        raise Refused("A risk flag is saved with a grade or with “can't tell”. Give one, or untick the flag.")
    if answer.action in (Action.LATER, Action.UNDO):
        return judgment
    if answer.action == Action.GRADE:
        check_grade(reviewer.project, answer.grade)
        judgment.grade = answer.grade
    judgment.unsure, judgment.risk = answer.action == Action.UNSURE, answer.risk
    judgment.reason = check_reason(answer.reason)
    judgment.codes = " ".join(code for code in CODES if code in answer.codes)
    if answer.seconds is not None and 0 <= answer.seconds <= LONGEST_LOOK:
        judgment.seconds = answer.seconds
    if not judgment.full_reason and (judgment.risk or judgment.unsure):
        raise Refused("Say what harm it could do." if judgment.risk else "Say why you can't tell.")
    return judgment


@prepared
def _hold_pair(key: str, project: int, reviewer: int) -> QuerySet[Any]:
    """Lock the item and the others of its pair, and read them with what the ledger must know of the reviewer."""
    named = Item.objects.filter(key=key, project=project)
    pair = Item.objects.filter(task=Subquery(named.values("task")), destination=Subquery(named.values("destination")))
    held = pair.order_by("id").select_for_update(no_key=True)
    return held.annotate(
        exposed=Exists(Exposure.objects.filter(reviewer=reviewer, item=OuterRef("pk"))),
        aside=Exists(Reviewer.objects.filter(pk=reviewer, set_aside=True)),
    )


def _is_repeat(judgment: Judgment, said: list[Judgment], current: Judgment | None) -> bool:
    if judgment.token:
        return any((each.reviewer_id, each.token) == (judgment.reviewer_id, judgment.token) for each in said)
    return current is not None and says_the_same(judgment, current)


def says_the_same(one: Judgment, other: Judgment) -> bool:
    return all(getattr(one, name) == getattr(other, name) for name in ("grade", "unsure", "risk", "full_reason"))
