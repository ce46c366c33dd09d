"""A snapshot's documents, as they would be imported."""

from collections.abc import Iterator

from judging.formats.records import DocumentRecord
from judging.formats.writers import Rows
from judging.models import Document, Snapshot
from workbench.errors import Refused

NO_SNAPSHOT = "The project has no snapshot, so there is no corpus to export."


def documents(snapshot: Snapshot) -> Iterator[DocumentRecord]:
    held = Document.objects.filter(entries__snapshot=snapshot).order_by("entries__doc")
    for doc, url, title, text, html, fields in held.values_list(
        "doc", "url", "title", "text", "html", "fields"
    ).iterator(1000):
        yield DocumentRecord(0, doc, url, title, "" if html else text, html, fields)


def rows(snapshot: Snapshot | None) -> Rows:
    if not snapshot:
        raise Refused(NO_SNAPSHOT)
    names = snapshot.field_names
    cells = (
        (each.id, each.url, each.title, each.text, each.html, *map(each.fields.get, names))
        for each in documents(snapshot)
    )
    return Rows(("id", "url", "title", "text", "html", *names), cells)
