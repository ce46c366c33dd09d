"""A corpus made of what engines returned, for a project that has no other."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from django.utils.html import format_html
from selectolax.lexbor import LexborHTMLParser

from judging.domain.content.addresses import split_url
from judging.formats.records import DocumentRecord, Hit
from judging.models import Document, Snapshot


def corpus_of(returned: Iterable[tuple[Hit, DocumentRecord]], earlier: Snapshot | None) -> Iterator[DocumentRecord]:
    """What was returned, and the rest of the earlier snapshot: an engine has not lost what it did not return."""
    parts: dict[str, dict[str, list[DocumentRecord]]] = defaultdict(lambda: defaultdict(list))
    for hit, record in returned:
        parts[record.id]["" if "#" in record.url else hit.anchor or split_url(hit.url)[1]].append(record)
    kept: dict[str, str] = {}
    for document in Document.objects.filter(entries__snapshot=earlier).iterator(500) if earlier else []:
        if document.doc in parts:
            kept[document.doc] = document.html
        else:
            text = "" if document.html else document.text
            yield DocumentRecord(0, document.doc, document.url, document.title, text, document.html, document.fields)
    for doc, by_anchor in parts.items():
        whole = {anchor: _joined(passages) for anchor, passages in by_anchor.items()}
        first, sections = whole[min(whole)], _sections_of(kept.get(doc, ""))
        if first.html or (whole.keys() == {""} and not sections):
            yield first
        else:
            sections |= _sections_of("".join(_section(anchor, record) for anchor, record in whole.items()))
            # A section's title is its own heading. As the page's, it would change with which sections came.
            title = whole[""].title if "" in whole else ""
            yield replace(first, title=title, text="", html="".join(sections[anchor] for anchor in sorted(sections)))


def _joined(passages: list[DocumentRecord]) -> DocumentRecord:
    """An engine may return another passage of one document for each query."""
    return replace(passages[0], text="\n\n".join(sorted({each.text for each in passages})))


def _section(anchor: str, record: DocumentRecord) -> str:
    return format_html('<section id="{}" data-hit><h2>{}</h2><p>{}</p></section>', anchor, record.title, record.text)


def _sections_of(html: str) -> dict[str, str]:
    return {node.id or "": node.html or "" for node in LexborHTMLParser(html).css("section[data-hit]")}
