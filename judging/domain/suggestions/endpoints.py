"""A project's model endpoint: setting it up, keeping within its cap, and trying it on one item."""

import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from judging.connectors.chat import Chat, Said, most_tokens
from judging.domain import connections
from judging.domain.reviewing.queue import expose
from judging.domain.suggestions.prompts import AT_ONCE, Question, questions
from judging.models import CachedAnswer, Endpoint, Item, Reviewer, Spending, State, Suggestion
from workbench.accounts import audit
from workbench.accounts.archiving import check_not_archived
from workbench.accounts.models import Project
from workbench.errors import Refused

OFF = "No model is set up. Name an endpoint under Settings, Model, or with 'workbench model set'."
NO_TEXT = "No item has frozen text to send. Import a corpus and pool a run first."


def endpoint_of(project: Project) -> Endpoint | None:
    return Endpoint.objects.filter(project=project).select_related("project").first()


def find_endpoint(project: Project) -> Endpoint:
    if not (endpoint := endpoint_of(project)):
        raise Refused(OFF)
    return endpoint


def saved_or_new(project: Project) -> Endpoint:
    return endpoint_of(project) or Endpoint(project=project, name="model", kind=Chat.kind, settings={})


def configure(project: Project, changes: dict[str, Any], secret: str | None, *, by_command: bool = False) -> list[str]:
    """Change some settings, and return notes. With no `secret`, the saved key stays if the host does."""
    endpoint = saved_or_new(project)
    if secret and not (secret.isascii() and secret.isprintable()):
        raise Refused("A key holds only printable ASCII characters.")
    # Changing the cap by command must not make an address that a lead typed the operator's.
    by_operator = by_command and ("url" in changes or endpoint.by_operator)
    before, key, settings = endpoint.settings, endpoint.secret, Chat.checked(endpoint.settings | changes)
    with transaction.atomic():
        notes = connections.store(endpoint, Chat, settings, secret, by_operator=by_operator)
        if (before, key) != (settings, endpoint.secret):
            keyed = "" if key == endpoint.secret else " Saved a new key." if endpoint.secret else " Forgot the key."
            audit.note(project, None, "model", _told(before, settings) + keyed)
    return notes


def _told(before: dict[str, Any], after: dict[str, Any]) -> str:
    """Of the address only the host, since the rest may hold a key."""
    changed = [audit.changes(before, after | {"url": before.get("url")}), "url" * (before.get("url") != after["url"])]
    said = f"Set the model '{after['model']}' at {urlsplit(after['url']).hostname}."
    return f"{said} Changed {', '.join(filter(None, changed))}." if before and any(changed) else said


@transaction.atomic
def turn_off(project: Project) -> None:
    """Forget the address and the key. Suggestions, cached answers and the count of tokens stay."""
    if Endpoint.objects.filter(project=project).delete()[0]:
        audit.note(project, None, "model", "Turned the model off, and forgot its address and key.")


def spent(project: Project) -> int:
    return Spending.objects.filter(project=project).values_list("tokens", flat=True).first() or 0


def described(endpoint: Endpoint) -> dict[str, Any]:
    return endpoint.settings | {"has_key": bool(endpoint.secret), "spent": spent(endpoint.project)}


def reserve(endpoint: Endpoint, question: Question) -> bool:
    """Count the most that a request can cost before it is sent, if that fits. So neither a kill nor a race hides it."""
    most, project = most_tokens(question.body), endpoint.project
    within = Spending.objects.filter(project=project, tokens__lte=endpoint.settings["cap"] - most)
    if within.update(tokens=F("tokens") + most):
        return True
    return Spending.objects.get_or_create(project=project)[1] and reserve(endpoint, question)


def over_cap(endpoint: Endpoint, question: Question) -> str:
    return (
        f"The next request could take {most_tokens(question.body):,} tokens, and {spent(endpoint.project):,} of the "
        f"cap of {endpoint.settings['cap']:,} are spent. Raise the cap to go on."
    )


def settle(project: Project, question: Question, said: Said) -> None:
    """Keep an answer, and put what it cost in place of what was reserved."""
    with transaction.atomic():
        if said.tokens is not None:
            change = said.tokens - most_tokens(question.body)
            Spending.objects.filter(project=project).update(tokens=F("tokens") + change)
        if said.answered:
            values = {"grade": said.grade, "reason": said.reason, "problem": said.problem}
            CachedAnswer.objects.bulk_create(
                [CachedAnswer(project=project, digest=question.digest, **values)],
                update_conflicts=True,
                unique_fields=["project", "digest"],
                update_fields=list(values),
            )


def askable(project: Project) -> QuerySet[Item]:
    """Pooled or judged items, whether or not they have frozen text."""
    return project.items.filter(Q(current=True) | Q(queued=True), task__retired=False)


def lacking(endpoint: Endpoint) -> QuerySet[Item]:
    """The items with no suggestion from the endpoint's model."""
    suggested = Suggestion.objects.filter(item=OuterRef("pk"), model=endpoint.settings["model"])
    return askable(endpoint.project).filter(~Exists(suggested))


def example(endpoint: Endpoint) -> Question | None:
    """An item to try: a settled one if there is any, and one that has not been paid for."""
    items = askable(endpoint.project).filter(document__isnull=False, task__holdout=False)
    some = list(questions(endpoint, items.order_by("-state", "key").values_list("pk", flat=True)[: AT_ONCE // 4]))
    return min(some, key=lambda each: bool(each.cached and each.cached.grade is not None), default=None)


@dataclass(frozen=True)
class Tried:
    task: str
    destination: str
    grade: int | None  # None unless people have settled the item, since whoever tries it may yet judge it.
    reason: str
    tokens: int
    seconds: float
    cached: bool


def try_one(project: Project, reviewer: Reviewer | None = None, *, by_command: bool = False) -> Tried:
    """Ask about one item. It counts towards the cap and is cached, but leaves no suggestion."""
    check_not_archived(project)
    endpoint = find_endpoint(project)
    if not (question := example(endpoint)):
        raise Refused(NO_TEXT)
    began, known = time.perf_counter(), question.cached
    if known and known.grade is not None:
        said = Said(known.grade, known.reason, tokens=0)
    else:
        with connections.opened(endpoint, Chat, by_command=by_command) as chat:
            if not reserve(endpoint, question):
                raise Refused(over_cap(endpoint, question))
            said = chat.ask(question.body, project.top)
        settle(project, question, said)
    if said.grade is None:
        raise Refused(said.problem)
    is_shown = project.items.filter(pk=question.item, state=State.SETTLED, is_check=False).exists()
    if is_shown and reviewer:
        expose(reviewer, [question.item])
    return Tried(
        task=question.task.case_id,
        destination=question.place,
        grade=said.grade if is_shown else None,
        reason=said.reason if is_shown else "",
        tokens=most_tokens(question.body) if said.tokens is None else said.tokens,
        seconds=round(time.perf_counter() - began, 2),
        cached=not said.answered,
    )
