"""The one place that decides an item's state."""

from collections.abc import Container, Sequence
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple

from judging.models import Item, Judgment, Ruling, State

EVERYONE = 32767  # The reviews that a check item wants.


class Standing(NamedTuple):
    """The fields of an item that follow from what people have said."""

    state: int
    grade: int | None
    highest: int | None
    wanted: int
    flagged: bool
    unsure: bool
    contested: bool
    ruling_count: int


def standing(item: Item, current: Sequence[Judgment], rulings: Sequence[Ruling], set_aside: Container[int]) -> Standing:
    """`current` are the judgments that nothing supersedes and `rulings` all there are, for the item's whole pair.

    Both come oldest first. Of what the reviewers in `set_aside` said, only the risk flags count.
    """
    judgments = [each for each in current if each.reviewer_id not in set_aside]
    own = [each for each in judgments if each.item_id == item.pk]
    own_rulings = [each for each in rulings if each.item_id == item.pk]
    ruling = next((each for each in reversed(own_rulings) if each.grade is not None), None)
    # A correction made with knowledge of other grades can widen a dispute, but neither settles one nor is a review.
    reviews = [each for each in own if each.blind_grade is not None]
    grades = {grade for each in reviews for grade in (each.blind_grade, each.grade) if grade is not None}
    lacking = max(item.needed - len(reviews), 0)
    asked_for = max((each.reviews for each in own_rulings), default=0) - len(reviews)

    if ruling:
        state, grade = State.SETTLED, ruling.grade
    elif grades:
        state = State.DISPUTED if len(grades) > 1 else State.PARTIAL if lacking else State.SETTLED
        grade = min(grades)
    else:
        earlier = any(each.grade is not None and each.item_id != item.pk for each in in_order(judgments, rulings))
        state, grade = State.STALE if earlier else State.UNJUDGED, None

    answer = next((each for each in reversed(own_rulings) if each is ruling or each.reviews), None)
    later = [each for each in own if not answer or each.created_at > answer.created_at]
    return Standing(
        state=state.value,
        grade=grade,
        highest=max(grades) if state == State.DISPUTED else None,
        wanted=(EVERYONE if item.is_check else 0) if ruling else max(lacking, asked_for),
        flagged=bool(standing_flags(current, rulings)),
        unsure=not item.is_check and any(each.unsure for each in later),
        contested=bool(ruling) and not item.is_check and any(each.grade not in (None, grade) for each in later),
        ruling_count=len(own_rulings),
    )


def standing_flags(judgments: Sequence[Judgment], rulings: Sequence[Ruling]) -> list[Judgment | Ruling]:
    """The risk flags that nobody has taken back or cleared. They outlive changes of content and conditions."""
    cleared: datetime | None = max((each.created_at for each in rulings if each.risk is False), default=None)
    said = in_order(judgments, rulings)
    return [each for each in said if each.risk and (cleared is None or each.created_at > cleared)]


def in_order(judgments: Sequence[Judgment], rulings: Sequence[Ruling]) -> list[Judgment | Ruling]:
    """Both kinds together, oldest first."""
    said: list[Judgment | Ruling] = [*judgments, *rulings]
    return sorted(said, key=attrgetter("created_at"))
