"""Moving items to what they now stand for, after a new snapshot or a change of settings. No grade is lost."""

from collections import defaultdict
from typing import Any

from django.db.models import Max, Q

from judging.domain.content import contents
from judging.domain.content.destinations import Resolver
from judging.domain.reviewing.items import identity
from judging.domain.reviewing.ledger import restate
from judging.formats.records import Hit
from judging.models import (
    Content,
    Document,
    Exposure,
    Item,
    Judgment,
    KnownAnswer,
    Ruling,
    Snapshot,
    Snippet,
    Suggestion,
)
from workbench import bulk
from workbench.accounts.models import Project


def bind_unfrozen(project: Project, snapshot: Snapshot | None) -> None:
    """Bind what was judged with no frozen content to the document, if the snapshot has it."""
    Content.objects.filter(snapshot__project=project, digest=Content.UNFROZEN).delete()
    moved = _matched_addresses(project, snapshot)
    items = list(project.items.filter(digest=Content.UNFROZEN))
    readings = contents.read(project, snapshot, {moved.get(item.destination_id, item.destination_id) for item in items})
    bound = []
    for item in items:
        destination = moved.get(item.destination_id, item.destination_id)
        if (destination, readings[destination]) != (item.destination_id, contents.NOT_FROZEN):
            item.destination_id, (item.digest, item.document_id) = destination, readings[destination]
            bound.append(item)
    _move(bound)
    for model in (KnownAnswer, Snippet):
        for batch in bulk.batches(moved):
            rows: list[Any] = list(model.objects.filter(task__project=project, destination__in=batch))
            for row in rows:
                row.destination_id = moved[row.destination_id]
            bulk.update(rows, ["destination"])


def unbind(project: Project) -> None:
    """After the only snapshot is withdrawn: its grades wait for the next one, as if given before any."""
    items = list(project.items.exclude(digest=Content.UNFROZEN))
    for item in items:
        item.digest, item.document_id = contents.NOT_FROZEN
    _move(items)


def digest_again(project: Project) -> None:
    """After the shown fields change: each grade stays with the version of the document that it was given on."""
    Content.objects.filter(snapshot__project=project).delete()
    by_document: dict[Any, list[Item]] = defaultdict(list)
    for item in project.items.exclude(document=None).select_related("destination"):
        by_document[item.document_id].append(item)
    changed = []
    for batch in bulk.batches(by_document):
        for document in Document.objects.filter(pk__in=batch).iterator(200):
            items = by_document[document.pk]
            digests = contents.digests(project, document, {item.destination.anchor for item in items})
            for item in items:
                if item.digest != digests[item.destination.anchor]:
                    item.digest = digests[item.destination.anchor]
                    changed.append(item)
    _move(changed)


def _matched_addresses(project: Project, snapshot: Snapshot | None) -> dict[int, int]:
    """The destination that each bare address or link to a section now resolves to, where that is another."""
    # Ignoring anchors does not turn a grade for a section into one for its page.
    resolver = Resolver(project, snapshot, keep_anchors=True)
    loose = project.destination_set.filter(Q(by_address=True) | ~(Q(url="") | Q(anchor="")))
    hits = {
        each.pk: Hit("", each.doc, each.anchor) if each.by_address else Hit(each.doc, each.url, each.anchor)
        for each in loose
    }
    ids = resolver.destinations({hit: resolver.place(hit) for hit in hits.values()})
    return {pk: ids[hit] for pk, hit in hits.items() if ids[hit] != pk}


def _move(items: list[Item]) -> None:
    """Store the items' new identities. Two that have become the same item are merged."""
    moving, tasks = {item.pk for item in items}, {item.task_id for item in items}
    taken = {}
    for batch in bulk.batches(tasks):
        rows = Item.objects.filter(task__in=batch).values_list("pk", "task", "destination", "basis", "digest")
        taken.update({tuple(same): pk for pk, *same in rows if pk not in moving})
    kept = []
    for item in items:
        if taken.setdefault(identity(item), item.pk) == item.pk:
            kept.append(item)
        else:
            _merge(item, into=taken[identity(item)])
    bulk.update(kept, ["destination", "digest", "document"])
    restate(tasks)


def _merge(item: Item, into: int) -> None:
    both = Judgment.objects.filter(item__in=[item.pk, into], current=True)
    latest = list(both.values("reviewer").annotate(last=Max("pk")).values_list("last", flat=True))
    both.exclude(pk__in=latest).update(current=False)
    for model in (Judgment, Ruling, Suggestion):
        model.objects.filter(item=item).update(item=into)
    Exposure.objects.filter(item=item).exclude(reviewer__exposures__item=into).update(item=into)
    Item.objects.filter(pk=into).update(ruling_count=Ruling.objects.filter(item=into).count())
    item.delete()
