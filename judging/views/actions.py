"""Changes that may touch every item: made at once in a small project, and as a job in a large one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.module_loading import import_string

from workbench.accounts import audit
from workbench.accounts.models import Member, Project
from workbench.errors import Refused
from workbench.jobs import running
from workbench.jobs.progress import Progress

LARGE = 15_000  # Items. The slowest change takes two seconds for so many.


@dataclass
class Done:
    onward: str  # The page to go to.
    summary: str = ""
    notes: list[str] = field(default_factory=list)


Action = Callable[..., Done]  # Of a project, and of keyword arguments that JSON can hold.


def all_stored(rows: Any, pks: Sequence[int]) -> list[Any]:
    """The rows that an action names, in that order. One may have gone while the job waited."""
    if len(found := rows.in_bulk(pks)) < len(set(pks)):
        raise Refused(f"The {rows.model._meta.verbose_name} is no longer in the project.")
    return [found[pk] for pk in pks]


def stored(rows: Any, pk: int) -> Any:
    return all_stored(rows, [pk])[0]


def is_large(project: Project, adding: int = 0) -> bool:
    """`adding` is how many items a change may bring."""
    return adding >= LARGE or project.items.all()[LARGE - adding - 1 :].exists()


def perform(
    request: HttpRequest, member: Member, action: Action, arguments: dict[str, Any], *, title: str, adding: int = 0
) -> HttpResponse:
    """A refusal is raised here if the action is done at once, and otherwise shown on the job's page."""
    project = member.project
    if is_large(project, adding):
        asked = {"action": running.name_of(action), "arguments": arguments}
        job = running.start_once(project, act, asked, title=title, by=member.user.username)
        return redirect("job", project.slug, job.pk)
    return finish(request, action(project, **arguments))


def finish(request: HttpRequest, done: Done) -> HttpResponse:
    if done.summary:
        messages.success(request, done.summary)
    for note in done.notes:
        messages.info(request, note)
    return redirect(done.onward)


def act(progress: Progress, action: str, arguments: dict[str, Any]) -> Callable[[], Done]:
    return lambda: in_job(progress, import_string(action), arguments)


def in_job(progress: Progress, action: Action, arguments: dict[str, Any]) -> Done:
    with audit.acting(progress.job.by):
        done = action(progress.project, **arguments)
    progress.while_mine().update(onward=done.onward)
    return done
