"""Keeping a project's items in step with its pools, its pack and its snapshots."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import starmap

from django.db.models import Exists, OuterRef, Q, QuerySet

from judging.domain.content import contents
from judging.domain.content.lists import matching, requests_of, unpack_list
from judging.domain.reviewing.ledger import Ledger, Pair, reopen
from judging.models import (
    Content,
    Destination,
    Item,
    Judgment,
    KnownAnswer,
    Pool,
    Ruling,
    Run,
    Snapshot,
    Suggestion,
    Task,
)
from workbench import bulk
from workbench.accounts.models import Project
from workbench.rows import AMONG_AT_ONCE, Among, plain

Identity = tuple[int, int, int, str]  # Task, destination, basis and digest: what makes an item itself.
TASKS_AT_ONCE = 250


def new_keys(many: int) -> list[str]:
    return secrets.token_bytes(8 * many).hex(" ", 8).split()


def reviews_needed(project: Project, task: Task, key: str) -> int:
    drawn = project.extra_review_percent and int(key, 16) % 100 < project.extra_review_percent
    return max(project.reviews + drawn, project.critical_reviews if task.critical else 0)


def reachable(project: Project) -> Q:
    """While anchors are ignored no result leads to a section, so a section's grade is kept but counts for nothing."""
    return Q(destination__anchor="") if project.ignore_anchors else Q()


def all_that_is_said() -> list[QuerySet]:
    return [Judgment.objects.filter(current=True), Ruling.objects.all(), Suggestion.objects.all()]


def identity(item: Item) -> Identity:
    return item.task_id, item.destination_id, item.basis, item.digest


def items_of(tasks: Iterable[int]) -> Iterator[Item]:
    """Stand-ins for every item of these tasks."""
    return starmap(plain(Item), Item.objects.filter(task__in=tasks).values_list())


def synchronise(project: Project, tasks: Iterable[Task] | None = None) -> int:
    """Create the items that pools call for, mark which are current and queued, and return how many are new.

    Call it under the project's lock after anything that changes the answer. It is safe to repeat.
    """
    depths: dict[int, tuple[int, int]] = defaultdict(lambda: (0, 0))  # Per run: in any pool, and in an open one.
    memberships = Pool.runs.through.objects.filter(pool__project=project)
    for run, depth, is_open in memberships.values_list("run", "pool__depth", "pool__is_open"):
        depths[run] = max(depths[run][0], depth), max(depths[run][1], depth * is_open)
    runs = {run: depths[run.pk] for run in project.runs.select_related("snapshot") if run.pk in depths}
    chosen = project.tasks.order_by("id") if tasks is None else tasks
    return sum(_synchronise(project, batch, runs) for batch in bulk.batches(chosen, TASKS_AT_ONCE))


def _synchronise(project: Project, batch: list[Task], runs: dict[Run, tuple[int, int]]) -> int:
    tasks, newest = {task.pk: task for task in batch}, contents.newest_snapshot(project)
    said = Q(
        *(Exists(rows.filter(item=OuterRef("pk"))) for rows in all_that_is_said()),
        _connector="OR",
    )
    stored = {identity(item): item for item in items_of(tasks)}
    counted = Item.objects.filter(said, reachable(project), task__in=tasks, task__retired=False)
    judged = set(counted.values_list("task", "destination")) if stored else set()

    pooled = _pooled(project, [task for task in batch if not task.retired], runs, newest)
    everywhere = {destination for pairs in (judged, *pooled.values()) for _, destination in pairs}
    today = contents.read(project, newest, everywhere)
    wanted: dict[Identity, tuple[bool, int | None]] = {}
    for task, destination in judged:
        digest, document = today[destination]
        if digest != Content.GONE:
            wanted[task, destination, tasks[task].basis, digest] = False, document
    for snapshot in sorted(pooled, key=lambda each: each.pk if each else 0):
        pairs = pooled[snapshot]
        readings = today if snapshot == newest else contents.read(project, snapshot, {pair[1] for pair in pairs})
        for (task, destination), queued in pairs.items():
            digest, document = readings[destination]
            same = task, destination, tasks[task].basis, digest
            # Reviewers see the page as the newest snapshot with an open pool has it.
            if queued or not wanted.get(same, (False,))[0]:
                wanted[same] = queued, document

    new = new_items(project, tasks, {same: document for same, (_, document) in wanted.items() if same not in stored})
    for item in new:
        item.current, item.queued = item.digest == today[item.destination_id][0], wanted[identity(item)][0]
    changed, reopened = [], {item.task_id for item in new if item.queued}
    to_restate = [item for item in new if item.pair in judged]
    for same, item in stored.items():
        queued, document = wanted.get(same, (False, item.document_id))
        current = same in wanted and item.digest == today[item.destination_id][0]
        values = current, queued, reviews_needed(project, tasks[item.task_id], item.key), document
        if values != (item.current, item.queued, item.needed, item.document_id):
            if queued and not item.queued:
                reopened.add(item.task_id)
            if values[2] != item.needed:
                to_restate.append(item)
            item.current, item.queued, item.needed, item.document_id = values
            changed.append(item)
    bulk.insert(new)
    bulk.update(changed, ["current", "queued", "needed", "document"])
    Ledger.around(to_restate).save()
    reopen(reopened)
    return len(new)


def _pooled(
    project: Project, tasks: list[Task], runs: dict[Run, tuple[int, int]], newest: Snapshot | None
) -> dict[Snapshot | None, dict[Pair, bool]]:
    """For each snapshot, the results that pools hold and whether an open pool does."""
    pooled: dict[Snapshot | None, dict[Pair, bool]] = defaultdict(dict)
    requests = requests_of(tasks)
    for run, (depth, open_depth) in runs.items():
        pairs = pooled[run.snapshot]
        for (task, _), packed in zip(requests, matching(run, requests), strict=True):
            for rank, destination in enumerate(unpack_list(packed or b"", depth)):
                if destination > 0 and not pairs.get((task, destination)):
                    pairs[task, destination] = rank < open_depth
    for pair in KnownAnswer.objects.filter(reachable(project), task__in=tasks).values_list("task", "destination"):
        pooled[newest][pair] = True
    return pooled


def new_items(project: Project, tasks: dict[int, Task], documents: dict[Identity, int | None]) -> list[Item]:
    """Unsaved items, in an order that owes nothing to any ranker's."""
    names: list[tuple[str, str, int]] = []
    for batch in bulk.batches({same[1] for same in documents}, AMONG_AT_ONCE):
        names += Destination.objects.filter(Among("pk", batch)).values_list("doc", "anchor", "pk")
    places = {pk: place for place, (_, _, pk) in enumerate(sorted(names))}
    ordered = sorted(documents, key=lambda same: (same[0], places[same[1]], same[3]))
    items, make = [], plain(Item)
    for same, key in zip(ordered, new_keys(len(ordered)), strict=True):
        task, destination, basis, digest = same
        item = make(project_id=project.pk, task_id=task, basis=basis, destination_id=destination, digest=digest)
        item.document_id, item.key = documents[same], key
        item.needed = item.wanted = reviews_needed(project, tasks[task], key)
        items.append(item)
    return items


def add_items(project: Project, snapshot: Snapshot | None, tasks: dict[int, Task], pairs: set[Pair]) -> set[Identity]:
    """Name the item of each pair on this snapshot, created if need be. `synchronise` its tasks afterwards."""
    readings = contents.read(project, snapshot, {destination for _, destination in pairs})
    documents = {(task, each, tasks[task].basis, readings[each][0]): readings[each][1] for task, each in pairs}
    stored = set(Item.objects.filter(task__in=tasks).values_list("task", "destination", "basis", "digest"))
    bulk.insert(new_items(project, tasks, {same: documents[same] for same in documents if same not in stored}))
    return set(documents)
