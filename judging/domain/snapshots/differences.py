"""How two snapshots differ, and what that does to the grades given on the earlier one."""

from collections import defaultdict
from dataclasses import dataclass, field

from django.db.models import F

from judging.domain.content.changes import Change, changes_between
from judging.domain.content.texts import digests, shown_fields
from judging.models import Document, Item, Snapshot, State
from workbench import bulk
from workbench.accounts.models import Project
from workbench.rows import Among

ADDED, CHANGED, REMOVED = "added", "changed", "removed"
DOCUMENTS_AT_ONCE = 200


@dataclass
class Difference:
    doc: str
    kind: str
    before: int | None
    after: int | None
    graded: list[Item] = field(default_factory=list)  # The grades that go stale, or leave with their page.


@dataclass
class Differences:
    rows: list[Difference]
    unchanged: int
    restyled: int  # Of the unchanged, those whose markup, menus, URL or hidden fields differ.

    def count(self, kind: str) -> int:
        return sum(row.kind == kind for row in self.rows)

    def grades(self, kind: str) -> int:
        return sum(len(row.graded) for row in self.rows if row.kind == kind)


@dataclass
class Described:
    row: Difference
    title: str
    changes: list[Change]


def compare(project: Project, earlier: Snapshot, later: Snapshot) -> Differences:
    """Those that touch a grade come first."""
    before, after = (dict(each.entries.values_list("doc", "document")) for each in (earlier, later))
    rows = [Difference(doc, ADDED, None, after[doc]) for doc in after.keys() - before.keys()]
    graded: dict[str, list[Item]] = defaultdict(list)
    items = project.items.filter(state__gt=State.STALE, basis=F("task__basis"), task__retired=False)
    differing, restyled = [doc for doc in before if before[doc] != after.get(doc)], 0
    for batch in bulk.batches(differing, DOCUMENTS_AT_ONCE):
        of_batch = items.filter(Among("destination__doc", batch)).select_related("task", "destination")
        for item in of_batch.order_by("task__case_id", "destination__anchor"):
            graded[item.destination.doc].append(item)
        stored = _documents([each[doc] for doc in batch for each in (before, after) if doc in each])
        for doc in batch:
            old, new = stored[before[doc]], stored[after[doc]] if doc in after else None
            touched = _touched(project, graded[doc], old, new)
            if new is None:
                rows.append(Difference(doc, REMOVED, old.pk, None, touched))
            elif touched or _reading(project, old) != _reading(project, new):
                rows.append(Difference(doc, CHANGED, old.pk, new.pk, touched))
            else:
                restyled += 1
    rows.sort(key=lambda row: (not row.graded, row.doc))
    return Differences(rows, len(before) - len(differing) + restyled, restyled)


def describe(project: Project, rows: list[Difference]) -> list[Described]:
    """The titles and changed words of a few rows."""
    stored = _documents([pk for row in rows for pk in (row.before, row.after) if pk])
    return [
        Described(
            row,
            stored[row.after or row.before or 0].title or row.doc,
            changes_between(project, stored[row.before], stored[row.after]) if row.before and row.after else [],
        )
        for row in rows
    ]


def _documents(ids: list[int]) -> dict[int, Document]:
    return {document.pk: document for document in Document.objects.filter(Among("pk", ids))}


def _reading(project: Project, document: Document) -> tuple[str, dict[str, str], list[str]]:
    return document.own_title, shown_fields(project, document), document.text.split()


def _touched(project: Project, items: list[Item], old: Document, new: Document | None) -> list[Item]:
    if not (anchors := {item.destination.anchor for item in items}):
        return []
    then, now = digests(project, old, anchors), digests(project, new, anchors) if new else {}
    return [item for item in items if item.digest == then[item.destination.anchor] != now.get(item.destination.anchor)]
