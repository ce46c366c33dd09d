"""Asking a project's model for suggestions, as a job, and taking a model's suggestions back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from django.db.models import Count, F, QuerySet

from judging.connectors.chat import Chat, likely_tokens, most_tokens
from judging.domain import connections
from judging.domain.locking import bump_revision, locked
from judging.domain.outcome import Outcome
from judging.domain.reviewing.items import synchronise
from judging.domain.suggestions import endpoints
from judging.domain.suggestions.endpoints import lacking
from judging.domain.suggestions.model_calls import Asker
from judging.domain.suggestions.prompts import Question, questions
from judging.models import Endpoint, Suggestion
from workbench.accounts import audit
from workbench.accounts.models import Project
from workbench.errors import Refused
from workbench.jobs import running
from workbench.jobs.locks import holding
from workbench.jobs.models import Job
from workbench.jobs.progress import Progress
from workbench.wording import count, some

ESTIMATE_FROM = 3000  # Items. Writing out every request of a large pool would take too long for a page.
BUSY = "The model is being asked already. Wait for that job, or cancel it."


def _wanted(endpoint: Endpoint, limit: int | None, again: bool) -> Iterator[Question]:
    """Most useful first. After the priorities the order is random, so a part of the pool is a fair sample of it."""
    if limit is not None and limit < 1:
        raise Refused("The limit must be at least 1.")
    items = lacking(endpoint).filter(document__isnull=False)
    ordered = items.order_by(F("priority__batch").asc(nulls_last=True), "-queued", "key").values_list("pk", flat=True)
    asked = questions(endpoint, list(ordered))
    return islice((each for each in asked if again or not (each.cached and each.cached.problem)), limit)


@dataclass(frozen=True)
class Estimate:
    items: int
    requests: int  # The rest are cached, or read the same as another item.
    tokens: int
    most_tokens: int
    tokens_left: int
    scaled: bool = False  # The first items stand for all of them.

    def __str__(self) -> str:
        if not self.items:
            return "There is nothing to ask: each item has a suggestion, had an unusable answer, or has no frozen text."
        short = " That is not enough for all of them." * (self.tokens > self.tokens_left)
        short += f" This is scaled up from the first {ESTIMATE_FROM:,} items." * self.scaled
        return (
            f"{count(self.items, 'item')} would take {count(self.requests, 'request')} and about {self.tokens:,} "
            f"tokens ({self.most_tokens:,} at most). {self.tokens_left:,} are left under the cap.{short}"
        )


def estimate(project: Project, limit: int | None = None, *, again: bool = False) -> Estimate:
    """What a job would ask. Nothing is sent."""
    endpoint, seen, costs = endpoints.find_endpoint(project), 0, {}
    wanted = _wanted(endpoint, limit, again)
    for question in islice(wanted, ESTIMATE_FROM):
        seen += 1
        if not question.cached or question.cached.problem:
            costs[question.digest] = likely_tokens(question.body), most_tokens(question.body)
    items = lacking(endpoint).filter(document__isnull=False)[:limit].count() if next(wanted, None) else seen
    totals = len(costs), *(sum(each[part] for each in costs.values()) for part in (0, 1))
    requests, likely, most = (total * items // max(seen, 1) for total in totals)
    left = max(0, endpoint.settings["cap"] - endpoints.spent(project))
    return Estimate(items, requests, likely, most, left, scaled=items > seen)


def title_of(project: Project) -> str:
    return f"Ask {endpoints.find_endpoint(project).settings['model']} for suggestions"


def unfinished(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(work=f"{__name__}.suggest", state__in=Job.UNFINISHED)


def start(project: Project, limit: int | None, *, again: bool, by: str, onward: str = "") -> Job:
    with locked(project):
        if unfinished(project).exists():
            raise Refused(BUSY)
        arguments = {"limit": limit, "again": again}
        return running.start(project, suggest, arguments, title=title_of(project), by=by, onward=onward)


@running.Terms(keeps="The suggestions so far stay.")
def suggest(progress: Progress, *, limit: int | None = None, again: bool = False) -> Callable[[], Outcome]:
    """`again` asks once more where the model's answer was unusable, and so does retrying the job."""
    job, endpoint = progress.job, endpoints.find_endpoint(progress.project)
    with holding(-endpoint.project.pk) as held:  # No job has a negative ID. Two at once would pay for each item twice.
        if not held:
            raise Refused(BUSY)
        # The choice is kept, so that the limit is for the job and not for each attempt.
        if (chosen := dict(progress.kept("chosen")).get("chosen")) is None:
            chosen = []
            for question in _wanted(endpoint, limit, again):
                chosen.append(question.item)
                progress.report("Choosing items", len(chosen))
            progress.keep("chosen", chosen)
            progress.flush()
        left = set(lacking(endpoint).values_list("pk", flat=True))
        is_retry = job.attempt > 1 and not job.interruptions
        with connections.opened(endpoint, Chat, by_command=progress.by_command) as chat:
            asker = Asker(progress, endpoint, chat, again=is_retry or (again and job.attempt == 1))
            asker.run([pk for pk in chosen if pk in left])
    progress.flush()
    if asker.stop:
        raise Refused(f"{asker.stop} {asker.summary()}")
    outcome = Outcome(asker.summary(), _left_out(endpoint, is_whole=limit is None))
    return lambda: outcome


def _left_out(endpoint: Endpoint, *, is_whole: bool) -> list[str]:
    notes, items = [], lacking(endpoint)
    if textless := items.filter(document=None).count():
        notes.append(f"Left out {count(textless, 'item')} with no frozen text to send.")
    if rest := items.filter(document__isnull=False).count():
        hint = " An unusable answer is asked for again only if you say so (--again), or retry its job." * is_whole
        notes.append(f"Still without a suggestion: {count(rest, 'item')}.{hint}")
    return notes


def models_of(project: Project) -> dict[str, int]:
    """How many items each model has a suggestion for, asked for or imported."""
    rows = Suggestion.objects.filter(item__project=project).values_list("model")
    return dict(rows.annotate(items=Count("item", distinct=True)).order_by("model"))


def withdraw(project: Project, model: str) -> Outcome:
    """They are kept, but count nowhere. A job that would add more is cancelled."""
    with locked(project):
        if model not in (known := models_of(project)):
            hint = f" There are some from {some(known)}." if known else ""
            raise Refused(f"There are no suggestions from '{model}'.{hint}")
        if (endpoint := endpoints.endpoint_of(project)) and endpoint.settings["model"] == model:
            for job in unfinished(project):
                running.cancel(job)
        Suggestion.objects.filter(item__project=project, model=model).update(withdrawn=True)
        audit.note(project, None, "withdrawal", f"Withdrew the suggestions of '{model}'.")
        synchronise(project)
        bump_revision(project)
    return Outcome(f"Withdrew the suggestions of '{model}' for {count(known[model], 'item')}.")
