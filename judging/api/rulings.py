"""What editors look at, and their rulings. Reading others' grades is recorded, as it is on the pages."""

from datetime import datetime
from typing import Any, Literal

from django.shortcuts import get_object_or_404
from ninja import Field, Query, Schema

from judging import models
from judging.api.grading import Card, Key
from judging.domain.reviewing import disputes
from judging.domain.reviewing.cards import card_of
from judging.domain.reviewing.grading import LONGEST_REASON
from judging.domain.reviewing.history import Event, History, histories
from judging.domain.reviewing.queue import expose
from judging.domain.reviewing.reviewers import reviewer_of
from workbench.accounts.models import Member, Role
from workbench.api.bodies import Body
from workbench.api.errors import Problem
from workbench.api.operations import Operations
from workbench.api.paging import MOST, Page, Paging, page

operations = Operations("Disputes and rulings")
Queue: Any = Literal[tuple(disputes.QUEUES)]
StateName: Any = Literal[tuple(models.State.labels)]


class Said(Schema):
    by: str
    kind: str = Field(description="`judgment`, or the kind of ruling.")
    grade: int | None
    unsure: bool
    risk: bool | None
    reason: str
    counts: bool = Field(description="False if it was corrected, set aside, or given on other content.")
    created_at: datetime


class Suggestion(Schema):
    model: str
    grade: int | None
    reason: str


class Item(Schema):
    item: str
    task: str
    doc: str
    anchor: str
    state: StateName
    flagged: bool
    seen: int = Field(description="Send this with a ruling, so that another editor's is not overruled unseen.")
    history: list[Said] | None = Field(description="Oldest first. Null in the queues that show no grades.")
    suggestions: list[Suggestion] | None = Field(description="Grades by models. They are never reviews.")


class ItemInFull(Item):
    grade: int | None = Field(description="The grade in force.")
    card: Card


class Ruling(Schema):
    id: int
    item: str = Field(validation_alias="item.key")
    task: str = Field(validation_alias="item.task.case_id")
    doc: str = Field(validation_alias="item.destination.doc")
    anchor: str = Field(validation_alias="item.destination.anchor")
    by: str = Field(validation_alias="editor.name")
    kind: models.Ruling.Kind
    grade: int | None
    risk: bool | None
    reason: str
    created_at: datetime


class Seen(Body):
    item: Key
    seen: int = Field(0, ge=0, description="As the item gave it.")


class ReviewRequest(Body):
    items: list[Seen] = Field(min_length=1, max_length=MOST)
    reason: str = Field(min_length=1, max_length=LONGEST_REASON)


class NewRuling(ReviewRequest):
    grade: int | None = None
    risk: bool | None = Field(None, description="True flags it, false clears the flags, and null leaves them.")
    looked: float | None = Field(None, description="When you read the items, in Unix time. A later flag stops a clear.")


class Ruled(Schema):
    items: int


def _row(item: models.Item, history: History | None) -> dict[str, Any]:
    return {
        "item": item.key,
        "task": item.task.case_id,
        "doc": item.destination.doc,
        "anchor": item.destination.anchor,
        "state": item.get_state_display(),
        "flagged": item.flagged,
        "seen": item.ruling_count,
        "history": history and list(map(_said, history.events)),
        "suggestions": history and history.suggestions,
    }


def _said(event: Event) -> dict[str, Any]:
    said = event.said
    return {
        "by": event.who,
        "kind": getattr(said, "kind", "judgment"),
        "grade": said.grade,
        "unsure": getattr(said, "unsure", False),
        "risk": said.risk,
        "reason": said.full_reason,
        "counts": getattr(said, "current", True) and not (event.set_aside or event.on_other_content),
        "created_at": said.created_at,
    }


@operations.get("/items", Role.EDITOR, Page[Item])
def list_items(member: Member, paging: Query[Paging], queue: Queue = "disputed") -> Any:
    """List one of the editors' queues.

    `disputed`, `contested` and `doubted` show everyone's grades, and you are then no longer offered those items to
    review. `doubted` has the grades that a model finds worth a second look.
    """
    found = page(disputes.in_queue(member.project, queue).prefetch_related("task", "destination"), paging, by="key")
    said = histories(reviewer_of(member), found["results"]) if disputes.QUEUES[queue].shows_grades else {}
    return found | {"results": [_row(item, said.get(item.pk)) for item in found["results"]]}


@operations.get("/items/{slug:key}", Role.EDITOR, ItemInFull)
def get_item(member: Member, key: str) -> dict[str, Any]:
    """Read an item, and all that was said of it.

    If anyone else has graded it, you are no longer offered it to review.
    """
    item = get_object_or_404(member.project.items, key=key)
    history = histories(reviewer_of(member), [item])[item.pk]
    return _row(item, history) | {"grade": item.grade, "card": card_of(member.project, item)}


@operations.get("/rulings", Role.EDITOR, Page[Ruling])
def list_rulings(member: Member, paging: Query[Paging]) -> Any:
    """List every ruling, replaced ones too."""
    editor, rulings = reviewer_of(member), models.Ruling.objects.filter(editor__project=member.project)
    found = page(rulings.select_related("editor", "item__task", "item__destination"), paging)
    expose(editor, [each.item_id for each in found["results"] if each.grade is not None and each.editor != editor])
    return found


@operations.post("/rulings", Role.EDITOR, Ruled)
def rule(member: Member, ruling: NewRuling) -> dict[str, int]:
    """Rule on one item or many.

    If another editor has ruled on any of them since you looked, the reply is 409 and nothing is stored.
    """
    return _deciding(disputes.rule, member, ruling)


@operations.post("/review-requests", Role.EDITOR, Ruled)
def ask_for_review(member: Member, asked: ReviewRequest) -> dict[str, int]:
    """Send items to one more reviewer."""
    return _deciding(disputes.ask_for_review, member, asked)


def _deciding(decide: Any, member: Member, asked: ReviewRequest) -> dict[str, int]:
    seen = {each.item: each.seen for each in asked.items}
    try:
        decide(reviewer_of(member), seen, **asked.model_dump(exclude={"items"}))
    except disputes.Conflict as error:
        raise Problem(409, "conflict", error) from None
    return {"items": len(seen)}
