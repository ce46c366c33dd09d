"""A reviewer's queue and their own judgments. These are equally blind for every role."""

from datetime import datetime
from typing import Annotated, Any, Literal

from django.shortcuts import get_object_or_404
from ninja import Field, Query, Schema

from judging.domain.reviewing import grading, queue, waiting
from judging.domain.reviewing.cards import card_of
from judging.domain.reviewing.history import own_judgments
from judging.domain.reviewing.reviewers import reviewer_of
from judging.models import Judgment as Stored
from judging.models.judgment import CODES
from workbench.accounts.models import Member, Role
from workbench.api.bodies import Body
from workbench.api.errors import Problem
from workbench.api.operations import Operations
from workbench.api.paging import Page, Paging, page

operations = Operations("Judging")
Key = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$", description="The item's ID.")]
Code: Any = Literal[tuple(CODES)]


class Brief(Schema):
    task: str = Field(validation_alias="case_id")
    queries: list[str]
    acceptance: str
    reader: dict[str, str] = Field(description="The reader conditions that are set.")


class Card(Schema):
    item: str = Field(validation_alias="key")
    task: Brief
    title: str
    place: str = Field(description="The document's ID, and after a `#` the anchor.")
    anchor: str
    live_url: str
    fields: dict[str, str]
    html: str | None = Field(None, validation_alias="body.html", description="Sanitised. Null if it was not frozen.")
    gone: bool = Field(description="The snapshot no longer has it.")


class Wanted(Body):
    count: int = Field(10, ge=1, le=queue.BATCH)


class Waiting(Schema):
    postponed: int
    claimed: int
    assigned_elsewhere: int
    another_person: int
    editor: int


class Hand(Schema):
    cards: list[Card]
    waiting: Waiting | None = Field(description="With no cards: what the open items are waiting for.")


class Left(Schema):
    left: int


class Answer(Body):
    item: Key
    action: grading.Action = Field(grading.Action.GRADE, strict=False, description="`unsure` needs a reason.")
    grade: int | None = None
    risk: bool = Field(False, description="It could do harm. This needs a reason.")
    reason: str = Field("", max_length=grading.LONGEST_REASON)
    codes: list[Code] = []


class Judgment(Schema):
    item: str = Field(validation_alias="item.key")
    task: str = Field(validation_alias="item.task.case_id")
    doc: str = Field(validation_alias="item.destination.doc")
    anchor: str = Field(validation_alias="item.destination.anchor")
    grade: int | None
    unsure: bool
    risk: bool
    reason: str
    codes: list[str]
    created_at: datetime

    @staticmethod
    def resolve_codes(judgment: Stored) -> list[str]:
        return judgment.codes.split()


class Saved(Schema):
    judgment: Judgment | None = Field(description="Yours as it now stands, or null if you have none.")


@operations.get("/queue", Role.REVIEWER, Left)
def count_left(member: Member) -> dict[str, int]:
    """Count the items that you could still review."""
    return {"left": waiting.left_for(reviewer_of(member))}


@operations.post("/queue/next", Role.REVIEWER, Hand, afresh=True)
def next_cards(member: Member, wanted: Wanted) -> dict[str, Any]:
    """Get your next cards.

    They are held for you for ten minutes. Asking again renews that, and gives the same cards until you answer them.
    """
    queue.renew(reviewer := reviewer_of(member))
    cards = [card_of(member.project, item) for item in queue.next_items(reviewer, most=wanted.count)]
    return {"cards": cards, "waiting": None if cards else waiting.waiting_for(reviewer)}


@operations.post("/queue/postponed", Role.REVIEWER, Left)
def bring_back(member: Member) -> dict[str, int]:
    """Put what you left for later back in your queue."""
    queue.bring_back(reviewer_of(member))
    return count_left(member)


@operations.get("/judgments", Role.REVIEWER, Page[Judgment])
def list_judgments(member: Member, paging: Query[Paging]) -> Any:
    """List your own current judgments."""
    return page(own_judgments(reviewer_of(member)), paging)


@operations.post("/judgments", Role.REVIEWER, Saved)
def judge(member: Member, answer: Answer) -> dict[str, Any]:
    """Answer a card, or correct your answer.

    This counts as your own review. Import a model's grades with `model` set, so that they are kept as suggestions.
    """
    reviewer, item = reviewer_of(member), get_object_or_404(member.project.items, key=answer.item)
    if answer.grade is not None and answer.action != grading.Action.GRADE:
        raise Problem(422, "invalid", f"grade: '{answer.action}' takes none.")
    grading.record(reviewer, grading.Answer(**answer.model_dump(exclude={"codes"}), codes=tuple(answer.codes)))
    return {"judgment": own_judgments(reviewer).filter(item=item).first()}
