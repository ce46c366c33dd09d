"""The second pass: does the text shown under a result mislead about the page behind it?"""

from collections.abc import Collection, Iterable

from django.db.models import Exists, OuterRef, Q, QuerySet

from judging.domain.content.destinations import without_markup
from judging.domain.content.lists import matching, requests_of, unpack_list
from judging.domain.locking import bump_revision, locked
from judging.domain.reviewing import items
from judging.domain.reviewing.grading import check_reason
from judging.domain.reviewing.queue import assigned_tasks, open_to
from judging.formats.records import Hit
from judging.models import Item, Reviewer, Run, Snippet, Task
from workbench import bulk
from workbench.accounts.models import Project
from workbench.errors import Refused

LONGEST = 1000


def snippet_text(hit: Hit) -> str:
    return without_markup(hit.snippet)[:LONGEST]


def collect_snippets(project: Project, runs: Iterable[Run], depth: int, only: Iterable[Task] | None = None) -> None:
    """Store each distinct snippet in the runs' top results. Call it under the project's lock."""
    runs = [run for run in runs if run.has_snippets]
    chosen = project.tasks.filter(retired=False) if only is None else only
    for tasks in bulk.batches(chosen if runs else [], items.TASKS_AT_ONCE):
        requests, found = requests_of(tasks), set()
        for run in runs:
            lists = zip(requests, matching(run, requests), matching(run, requests, "raw__hits"), strict=True)
            for (task, _), packed, hits in lists:
                for destination, hit in zip(unpack_list(packed or b"", depth), hits or [], strict=False):
                    if text := snippet_text(Hit(*hit)):
                        found.add((task, text, abs(destination)))
        found -= set(Snippet.objects.filter(task__in=tasks).values_list("task", "text", "destination"))
        bulk.insert(
            [
                Snippet(task_id=task, destination_id=destination, text=text, key=key)
                for (task, text, destination), key in zip(sorted(found), items.new_keys(len(found)), strict=True)
            ]
        )


def to_check(reviewer: Reviewer) -> QuerySet[Snippet]:
    """Unchecked snippets, except those of items that this reviewer may yet grade."""
    same = {"task": OuterRef("task"), "destination": OuterRef("destination")}
    return Snippet.objects.filter(
        Exists(Item.objects.filter(queued=True, **same)),
        ~Exists(open_to(reviewer).filter(**same)),
        assigned_tasks(reviewer),
        task__project=reviewer.project,
        checked=False,
    )


def next_snippets(reviewer: Reviewer, *, most: int, besides: Collection[str] = ()) -> list[tuple[Snippet, Item]]:
    """Snippets are not claimed, since a second look does no harm. Reviewers start at different tasks instead."""
    if reviewer.set_aside:
        return []
    tasks = reviewer.project.tasks.order_by("id").values_list("pk", flat=True)
    start = tasks[reviewer.pk * 7919 % size] if (size := tasks.count()) else 0
    waiting = to_check(reviewer).exclude(key__in=besides).order_by("task", "key")
    snippets = list(waiting.filter(task__gte=start)[:most])
    snippets += waiting.filter(task__lt=start)[: most - len(snippets)]
    pairs = Q(*(Q(task=each.task_id, destination=each.destination_id) for each in snippets), _connector="OR")
    queued = Item.objects.filter(pairs, queued=True).select_related("task", "destination", "document").order_by("id")
    shown = {item.pair: item for item in queued} if snippets else {}
    return [(each, shown[pair]) for each in snippets if (pair := (each.task_id, each.destination_id)) in shown]


def check_snippet(reviewer: Reviewer, key: str, *, misleading: bool | None, reason: str = "") -> None:
    """Store a reviewer's word on a snippet, or with None take it back."""
    reason = check_reason(reason)
    with locked(reviewer.project):
        snippet = Snippet.objects.filter(task__project=reviewer.project, key=key).first()
        if not snippet:
            raise Refused("This snippet is no longer in the project.")
        last = snippet.checks.filter(reviewer=reviewer).values_list("misleading", "reason").last()
        if last != (misleading, reason):
            snippet.checks.create(reviewer=reviewer, misleading=misleading, reason=reason)
            restate_snippet(snippet)
            bump_revision(reviewer.project)


def restate_snippet(snippet: Snippet) -> None:
    counted = snippet.checks.filter(reviewer__set_aside=False).order_by("id")
    words = set(dict(counted.values_list("reviewer", "misleading")).values()) - {None}
    snippet.checked, snippet.misleading = bool(words), True in words
    snippet.save(update_fields=["checked", "misleading"])
