"""What has been said: all of it about one item, for editors; a reviewer's own, for them."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet

from judging.domain.reviewing.disputes import LIVE
from judging.domain.reviewing.ledger import Ledger
from judging.domain.reviewing.queue import expose
from judging.domain.reviewing.shared_tasks import shared_tasks
from judging.domain.reviewing.states import in_order
from judging.models import Item, Judgment, Reviewer, Ruling, State, Suggestion
from workbench.rows import Among

MOST_ASKED = 200  # Reasons, at one time.


@dataclass(frozen=True)
class Event:
    said: Judgment | Ruling
    who: str
    is_ruling: bool
    on_other_content: bool
    flag_stands: bool
    set_aside: bool


@dataclass(frozen=True)
class History:
    events: list[Event]
    suggestions: list[Suggestion]


def histories(editor: Reviewer, items: list[Item], *, with_grades: bool = True) -> dict[int, History]:
    """Each item's history, oldest first. An editor who is shown others' grades no longer reviews that item."""
    ledger = Ledger.around(items)
    people = {reviewer.pk: reviewer for reviewer in editor.project.reviewers.all()}
    suggestions = list(Suggestion.objects.filter(item__in=items).order_by("id")) if with_grades else []
    found, exposed = {}, []
    for item in items:
        flags, events = ledger.flags(item), []
        for said in in_order(ledger.judgments[item.pair], ledger.rulings[item.pair]):
            who = people[said.editor_id if isinstance(said, Ruling) else said.reviewer_id]
            is_ruling = isinstance(said, Ruling)
            events.append(
                Event(
                    said, who.name, is_ruling, said.item_id != item.pk, said in flags, who.set_aside and not is_ruling
                )
            )
        latest = {each.model: each for each in suggestions if each.item_id == item.pk}
        found[item.pk] = History(events, list(latest.values()))
        graded = {each.said.item_id for each in events if each.who != editor.name and each.said.grade is not None}
        if with_grades and (latest or graded):
            exposed += [item.pk, *graded]
    expose(editor, exposed)
    return found


def own_judgments(reviewer: Reviewer, text: str = "", grade: str = "") -> QuerySet[Judgment]:
    """A reviewer's current answers, newest first, narrowed by words and by a grade, "risk" or "unsure"."""
    judgments = reviewer.judgments.filter(Q(grade__isnull=False) | Q(unsure=True) | Q(risk=True), current=True)
    filters = {"risk": Q(risk=True), "unsure": Q(unsure=True)} | {
        str(each): Q(grade=each) for each in range(reviewer.project.top + 1)
    }
    judgments = judgments.filter(filters.get(grade, Q()))
    for word in text.split()[:8]:
        judgments = judgments.filter(Q(reason__icontains=word) | about(reviewer, word, "item__"))
    return with_items(judgments).order_by("-id")


def about(reviewer: Reviewer, word: str, path: str = "") -> Q:
    """Items whose task, queries, document ID, anchor or title holds the word."""
    every = shared_tasks(reviewer.project)
    tasks = [task.pk for task in every if word.casefold() in " ".join([task.case_id, *task.queries]).casefold()]
    texts = ("destination__doc", "destination__anchor", "destination__title", "document__title")
    return Q(**{f"{path}task__in": tasks}) | Q(*((f"{path}{name}__icontains", word) for name in texts), _connector="OR")


def with_items(judgments: QuerySet[Judgment]) -> QuerySet[Judgment]:
    """Items are fetched apart, so that only those of the page shown are read."""
    items = Item.objects.select_related("task", "destination", "document").defer("document__text", "document__html")
    return judgments.prefetch_related(Prefetch("item", items))


def reasons_wanted(reviewer: Reviewer) -> QuerySet[Judgment]:
    """Some of the reviewer's disputed grades that lack a reason. Asking tells of the dispute, so that is recorded."""
    disputed = reviewer.project.items.filter(LIVE, state=State.DISPUTED)
    bare = Judgment.objects.filter(reviewer=reviewer, current=True, grade__isnull=False, reason="", codes="")
    asked = disputed.filter(Exists(bare.filter(item=OuterRef("pk")))).order_by("state", "current", "task")
    items = [] if reviewer.set_aside else list(asked.values_list("pk", flat=True)[:MOST_ASKED])
    expose(reviewer, items)
    return bare.filter(Among("item", items)).order_by("item__task", "item__key") if items else bare.none()
