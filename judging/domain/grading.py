"""Storing what a reviewer says of an item."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from django.db import transaction

from judging.domain.ledger import Ledger
from judging.domain.locking import bump_revision
from judging.domain.queue import reclaim
from judging.models import Item, Judgment, Postponement, Reviewer
from judging.models.judgment import CODES
from workbench.errors import Refused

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


def check_reason(reason: str) -> str:
    if len(reason) > LONGEST_REASON:
        raise Refused(f"A reason has at most {LONGEST_REASON:,} characters.")
    return reason.replace("\r\n", "\n").replace("\0", "").encode(errors="replace").decode().strip()


def record(reviewer: Reviewer, answer: Answer) -> None:
    """Store an answer once, however often it is sent and whether or not the reviewer still holds the item."""
    judgment = _judgment(reviewer, answer)
    with transaction.atomic():
        bump_revision(reviewer.project)
        ledger = Ledger(_with_siblings(reviewer, answer.item))
        item = next((each for each in ledger.items.values() if each.key == answer.item), None)
        if item is None:
            raise Refused("This item is no longer in the project.")
        if answer.action == Action.LATER:
            Postponement.objects.get_or_create(reviewer=reviewer, item=item)
        elif _is_repeat(judgment, ledger.judgments[item.pair], ledger.current(item, reviewer.pk)):
            transaction.set_rollback(True)
            return
        else:
            ledger.add_judgment(item, judgment)
            ledger.save()
        if answer.action == Action.UNDO:
            reviewer.postponements.filter(item=item).delete()
            reclaim(reviewer, item)
        else:
            reviewer.claims.filter(item=item).delete()


def _judgment(reviewer: Reviewer, answer: Answer) -> Judgment:
    judgment = Judgment(reviewer=reviewer, token=answer.token)
    if answer.action in (Action.LATER, Action.UNDO):
        return judgment
    if answer.action == Action.GRADE:
        if answer.grade is None or not 0 <= answer.grade <= reviewer.project.top:
            raise Refused(f"Choose a grade from 0 to {reviewer.project.top}.")
        judgment.grade = answer.grade
    judgment.unsure, judgment.risk = answer.action == Action.UNSURE, answer.risk
    judgment.reason = check_reason(answer.reason)
    judgment.codes = " ".join(code for code in CODES if code in answer.codes)
    if answer.seconds is not None and 0 <= answer.seconds <= LONGEST_LOOK:
        judgment.seconds = answer.seconds
    if not judgment.full_reason and (judgment.risk or judgment.unsure):
        raise Refused("Say what harm it could do." if judgment.risk else "Say why you can't tell.")
    return judgment


def _with_siblings(reviewer: Reviewer, key: str) -> Sequence[Item]:
    return list(
        Item.objects.raw(
            "SELECT other.* FROM judging_item own JOIN judging_item other"
            " ON other.task_id = own.task_id AND other.destination_id = own.destination_id"
            ' WHERE own."key" = %s AND own.project_id = %s',
            [key, reviewer.project_id],
        )
    )


def _is_repeat(judgment: Judgment, said: list[Judgment], current: Judgment | None) -> bool:
    if judgment.token:
        return any((each.reviewer_id, each.token) == (judgment.reviewer_id, judgment.token) for each in said)
    return current is not None and says_the_same(judgment, current)


def says_the_same(one: Judgment, other: Judgment) -> bool:
    return all(getattr(one, name) == getattr(other, name) for name in ("grade", "unsure", "risk", "full_reason"))
