"""The content that a grade belongs to, and its digest in each snapshot."""

from collections import defaultdict

from django.db import connection

from judging.domain.content.texts import digests, section_texts, shown_fields
from judging.models import Content, Destination, Document, Entry, Snapshot
from workbench import bulk
from workbench.accounts.models import Project
from workbench.rows import AMONG_AT_ONCE, Among, plain

__all__ = ["Reading", "digests", "newest_snapshot", "read", "section_texts", "shown_fields"]

Reading = tuple[str, int | None]  # A content digest, and the document that it was read from.
NOT_FROZEN: Reading = (Content.UNFROZEN, None)
# The digest of a whole page was worked out with its document. CROSS JOIN makes SQLite keep to this order.
COPY_WHOLE_PAGES = """
    INSERT INTO judging_content (snapshot_id, destination_id, digest, document_id, held)
    SELECT entry.snapshot_id, page.id, document.page_digest, document.id, TRUE
    FROM ({}) AS page CROSS JOIN judging_entry AS entry CROSS JOIN judging_document AS document
    WHERE entry.snapshot_id = %s AND entry.doc = page.doc AND document.id = entry.document_id
"""


def newest_snapshot(project: Project) -> Snapshot | None:
    return project.snapshots.last()


def read(project: Project, snapshot: Snapshot | None, destinations: set[int]) -> dict[int, Reading]:
    """What each destination reads as in a snapshot. Call it under the project's lock."""
    if snapshot is None:
        return dict.fromkeys(destinations, NOT_FROZEN)
    readings: dict[int, Reading] = {}

    def unread(batch: list[int]) -> list[int]:
        known = snapshot.contents.filter(Among("destination", batch)).values_list("destination", "digest", "document")
        readings.update((destination, (digest, document)) for destination, digest, document in known)
        return [each for each in batch if each not in readings]

    added = 0
    for batch in bulk.batches(sorted(destinations), AMONG_AT_ONCE):
        added += len(left := unread(batch))
        if left and not project.shown_fields:
            _copy_whole_pages(snapshot, left)
            left = unread(left)
        if left:
            bulk.insert(new := _work_out(project, snapshot, left))
            readings.update((each.destination_id, (each.digest, each.document_id)) for each in new)
    bulk.analyse(Content, added)
    return readings


def _copy_whole_pages(snapshot: Snapshot, destinations: list[int]) -> None:
    pages = Destination.objects.filter(Among("pk", destinations), anchor="").values("id", "doc")
    query, parameters = pages.query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(COPY_WHOLE_PAGES.format(query), [*parameters, snapshot.pk])


def _work_out(project: Project, snapshot: Snapshot, destinations: list[int]) -> list[Content]:
    anchors: dict[str, dict[str, int]] = defaultdict(dict)
    for pk, doc, anchor in Destination.objects.filter(Among("pk", destinations)).values_list("pk", "doc", "anchor"):
        anchors[doc][anchor] = pk
    held = dict(snapshot.entries.filter(Among("doc", anchors)).values_list("doc", "document"))
    # For the rest, the first snapshot to hold them: an earlier one lost them, a later one is what their grades bind to.
    others = list(project.snapshots.exclude(pk=snapshot.pk).values_list("pk", flat=True))
    elsewhere = Entry.objects.filter(snapshot__in=others, doc__in=anchors.keys() - held.keys()).order_by("-snapshot")
    first = {doc: (other, document) for doc, other, document in elsewhere.values_list("doc", "snapshot", "document")}
    later = {doc: document for doc, (other, document) in first.items() if other > snapshot.pk}

    readings: dict[int, Reading] = {}
    documents = Document.objects.filter(Among("pk", (held | later).values()))
    for values in documents.values("id", "doc", "own_title", "fields", "text", "html").iterator(200):
        document = plain(Document)(**values)
        for anchor, digest in digests(project, document, anchors[document.doc]).items():
            readings[anchors[document.doc][anchor]] = digest, document.pk
    contents = []
    for doc, of_doc in anchors.items():
        for pk in of_doc.values():
            digest, read_from = readings.get(pk, (Content.GONE, None) if doc in first else NOT_FROZEN)
            contents.append(
                plain(Content)(
                    snapshot_id=snapshot.pk, destination_id=pk, digest=digest, document_id=read_from, held=doc in held
                )
            )
    return contents
