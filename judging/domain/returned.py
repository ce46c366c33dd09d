"""A corpus made of what engines returned, for a project that has no other."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from django.utils.html import format_html

from judging.domain.addresses import split_url
from judging.formats.records import DocumentRecord, Hit
from judging.models import Document, Snapshot


def corpus_of(returned: Iterable[tuple[Hit, DocumentRecord]], earlier: Snapshot | None) -> Iterator[DocumentRecord]:
    """The returned documents, and the earlier snapshot's others: an engine that did not return one has not lost it."""
    passages: dict[str, dict[str, DocumentRecord]] = defaultdict(dict)
    for hit, record in returned:
        passages[record.id].setdefault(hit.anchor or split_url(hit.url)[1], record)
    for doc, by_anchor in passages.items():
        first = by_anchor.get("") or by_anchor[min(by_anchor)]
        if by_anchor.keys() == {""} or first.html or "#" in first.url:
            yield first
        else:
            sections = (_section(anchor, by_anchor[anchor]) for anchor in sorted(by_anchor))
            yield DocumentRecord(0, doc, first.url, first.title, html="".join(sections), fields=first.fields)
    for document in Document.objects.filter(entries__snapshot=earlier).iterator(500) if earlier else []:
        if document.doc not in passages:
            text = "" if document.html else document.text
            yield DocumentRecord(0, document.doc, document.url, document.title, text, document.html, document.fields)


def _section(anchor: str, record: DocumentRecord) -> str:
    return format_html('<section id="{}"><h2>{}</h2><p>{}</p></section>', anchor, record.title, record.text)
