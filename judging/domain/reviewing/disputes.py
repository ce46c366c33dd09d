"""What editors look at, and what they decide."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import BooleanField, Exists, ExpressionWrapper, F, OuterRef, Q, QuerySet

from judging.domain.locking import bump_revision, locked
from judging.domain.reviewing.grading import check_grade, check_reason
from judging.domain.reviewing.ledger import Ledger
from judging.domain.reviewing.model_agreement import AGREED, ModelAgreement, doubts, model_agreements, strongest_doubt
from judging.domain.reviewing.queue import expose
from judging.models import Item, Reviewer, Ruling, State
from workbench.accounts import audit
from workbench.accounts.models import Project
from workbench.errors import Refused
from workbench.wording import count, some

LIVE = Q(current=True) | Q(queued=True)
# The partial index is used only by a query that repeats its condition.
MARKED = Q(flagged=True) | Q(unsure=True) | Q(contested=True)

RULED = Exists(Ruling.objects.filter(item=OuterRef("pk"), grade__isnull=False))
DOUBTED = "doubted"  # What this queue holds also depends on the models' agreement with people.


@dataclass(frozen=True)
class EditorQueue:
    title: str
    holds: Q
    shows_grades: bool
    when_empty: str


QUEUES = {
    "disputed": EditorQueue("Disputes", Q(state=State.DISPUTED), True, "No grades are in dispute."),
    "flagged": EditorQueue("Risk flags", MARKED & Q(flagged=True), False, "Nothing is flagged as a risk."),
    "unsure": EditorQueue("Can't tell", MARKED & Q(unsure=True), False, "Nobody is stuck on an item."),
    "contested": EditorQueue(
        "Since the ruling", MARKED & Q(contested=True), True, "No later judgment differs from a ruling."
    ),
    "open": EditorQueue("Awaiting review", Q(state__lt=State.DISPUTED), False, "Every item has its reviews."),
    DOUBTED: EditorQueue(
        "Second look",
        Q(~RULED, state__in=AGREED),
        True,
        "No model that agrees well enough with people is far from a grade.",
    ),
}


class Conflict(Refused):
    """Another editor got there first."""


def in_queue(project: Project, name: str, models: list[ModelAgreement] | None = None) -> QuerySet[Item]:
    """Most consequential first: in the reviewers' order, and past its end by what editors may know."""
    if name == DOUBTED:
        return _doubted(project, model_agreements(project) if models is None else models)
    acceptable = min(project.top, 2)
    straddles = Q(state=State.DISPUTED, grade__lt=acceptable, highest__gte=acceptable)
    items = project.items.filter(QUEUES[name].holds, LIVE).alias(
        straddles=ExpressionWrapper(straddles, BooleanField()), spread=F("highest") - F("grade")
    )
    batch, spread = F("priority__batch").asc(nulls_last=True), F("spread").desc(nulls_last=True)
    return items.order_by(
        "-queued", "-task__critical", batch, "-straddles", "-flagged", spread, "-task__volume", "task", "key"
    )


def _doubted(project: Project, models: list[ModelAgreement]) -> QuerySet[Item]:
    if not (heeded := [each for each in models if each.least_gap]):
        return project.items.none()
    items = project.items.filter(QUEUES[DOUBTED].holds, LIVE, Exists(doubts(heeded)))
    return items.order_by("-queued", "-task__critical", strongest_doubt(heeded).desc(), "-task__volume", "task", "key")


def rule(
    editor: Reviewer,
    seen: Mapping[str, int],
    *,
    grade: int | None,
    risk: bool | None = None,
    reason: str,
    looked: float | None = None,
) -> None:
    """Rule on one item or many.

    `seen` gives each item's key and the `ruling_count` that the editor saw, and `looked` the Unix time of that.
    """
    if grade is None and risk is None:
        raise Refused("Choose a grade, or say what becomes of the risk flag.")
    with locked(editor.project):
        if risk is False and looked:
            _check_no_new_flag(editor.project, seen, looked)
        add_rulings(editor, seen, reason, grade=grade, risk=risk)


def _check_no_new_flag(project: Project, keys: Collection[str], looked: float) -> None:
    ledger = Ledger.around(project.items.filter(key__in=keys))
    for item in ledger.items.values():
        if any(flag.created_at.timestamp() > looked for flag in ledger.flags(item)):
            raise Conflict(f"Someone flagged '{item.destination}' while you were looking. Nothing of yours was saved.")


def record_interpretations(
    editor: Reviewer, seen: Mapping[str, int], *, readings: list[tuple[str, int]], scored: int, reason: str
) -> None:
    """Keep each way of understanding the task with the grade that it gives. The scored one's grade is the ruling."""
    if (
        len(readings) < 2
        or not all(check_reason(reading) for reading, _ in readings)
        or not 0 <= scored < len(readings)
    ):
        raise Refused("Give at least two interpretations, and choose the one that is scored.")
    for _, grade in readings:
        check_grade(editor.project, grade)
    interpretations = [
        {"reading": check_reason(reading), "grade": grade, "scored": at == scored}
        for at, (reading, grade) in enumerate(readings)
    ]
    kind = Ruling.Kind.INTERPRETATIONS
    add_rulings(editor, seen, reason, kind=kind, grade=readings[scored][1], interpretations=interpretations)


def ask_for_review(editor: Reviewer, seen: Mapping[str, int], *, reason: str) -> None:
    """Send an item to one more reviewer. It stays as open as it was."""
    add_rulings(editor, seen, reason, kind=Ruling.Kind.REVIEW)


def add_rulings(editor: Reviewer, seen: Mapping[str, int], reason: str, **details: Any) -> list[Item]:
    project = editor.project
    if not (reason := check_reason(reason)):
        raise Refused("Give a reason. It stays with the item for good.")
    with locked(project):
        check_grade(project, details.get("grade") or 0)
        ledger = Ledger.around(project.items.filter(key__in=seen))
        items = [item for item in ledger.items.values() if item.key in seen]
        if not items or len(items) < len(seen):
            raise Refused("Choose at least one item that is still in the project.")
        for item in items:
            _check_unchanged(ledger, item, seen[item.key])
            ruling = Ruling(editor=editor, reason=reason, **details)
            if ruling.kind == Ruling.Kind.REVIEW:
                ruling.reviews = _one_review_more(ledger, item)
            ledger.add_ruling(item, ruling)
        ledger.save()
        audit.note(project, editor.name, "ruling", _told(project, items, ruling))
        bump_revision(project)
        return items


def _told(project: Project, items: list[Item], ruling: Ruling) -> str:
    """With no grade, flag or reason: whoever has read those may no longer review the item."""
    did = {
        Ruling.Kind.REVIEW.value: "Asked for another review of",
        Ruling.Kind.INTERPRETATIONS.value: "Recorded the interpretations of",
        Ruling.Kind.SPLIT.value: "Split a task over",
    }.get(ruling.kind, "Ruled on")
    tasks = project.tasks.filter(pk__in={item.task_id for item in items}).order_by("id")
    names = list(tasks.values_list("case_id", flat=True))
    which = f"item {items[0].key}" if len(items) == 1 else count(len(items), "item")
    return f"{did} {which}, in {'task' if len(names) == 1 else 'tasks'} {some(names)}."


def _check_unchanged(ledger: Ledger, item: Item, seen: int) -> None:
    if item.ruling_count != seen:
        own = [each for each in ledger.rulings[item.pair] if each.item_id == item.pk]
        did = f"{own[-1].editor.name} {own[-1].get_kind_display()}" if own else "Something changed"
        raise Conflict(f"{did} while you were looking at '{item.destination}'. Nothing of yours was saved.")
    if not (item.current or item.queued):
        raise Conflict(f"The task or the content of '{item.destination}' has changed. Nothing of yours was saved.")


def _one_review_more(ledger: Ledger, item: Item) -> int:
    if any(each.item_id == item.pk and each.grade is not None for each in ledger.rulings[item.pair]):
        raise Refused("This item has a ruling, so it takes no more reviews.")
    if not item.queued:
        raise Refused("No open pool holds this item, so no reviewer would be offered it.")
    return max(len(ledger.reviews(item)) + 1, item.needed)


def set_check(project: Project, key: str, is_check: bool) -> None:
    """Make an item that has a ruling one that every reviewer grades, to see how often they match it."""
    with locked(project):
        item = project.items.get(key=key)
        if is_check and not (item.queued and item.rulings.filter(grade__isnull=False).exists()):
            raise Refused("A check item needs a ruling, which is its known grade, and must be in an open pool.")
        item.is_check = is_check
        item.save(update_fields=["is_check"])
        Ledger.around([item]).save()
        for editor in project.reviewers.filter(rulings__item=item, rulings__grade__isnull=False):
            expose(editor, [item.pk])


def queue_sizes(project: Project) -> dict[str, int]:
    """Of the queues that people fill. The models' is costlier to count."""
    return {name: project.items.filter(queue.holds, LIVE).count() for name, queue in QUEUES.items() if name != DOUBTED}
