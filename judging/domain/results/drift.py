"""Noticing that a live engine holds other content than the snapshot does."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.db.models import Q

from judging.domain.content.destinations import Resolver, without_markup
from judging.formats.records import DocumentRecord, Hit
from judging.models import Document
from workbench import bulk
from workbench.rows import Among
from workbench.wording import count, some


def drift_of(resolver: Resolver, returned: Iterable[tuple[Hit, DocumentRecord]]) -> dict[str, Any]:
    """How many of the returned documents that the snapshot holds were compared, and which differ."""
    compared: set[str] = set()
    differing: set[str] = set()
    for batch in bulk.batches(returned if resolver.snapshot else [], 500):
        by_doc = defaultdict(list)
        for hit, record in batch:
            by_doc[resolver.place(hit).doc].append(record)
        held = Document.objects.filter(Among("entries__doc", by_doc), entries__snapshot=resolver.snapshot)
        for document in held.defer("html").annotate(is_page=~Q(html="")):
            compared.add(document.doc)
            if not all(_agrees(document, record, is_page=document.is_page) for record in by_doc[document.doc]):
                differing.add(document.doc)
    return {"compared": len(compared), "differing": len(differing), "examples": sorted(differing)[:5]}


def notes_on(run: str, observed: dict[str, Any]) -> list[str]:
    """What a report should say of how a run was captured."""
    notes, drift = [], observed.get("drift", {})
    if drift.get("differing"):
        notes.append(
            f"When run '{run}' was captured, its engine held other content than the snapshot for "
            f"{drift['differing']:,} of {count(drift['compared'], 'document')}, such as {some(drift['examples'], 3)}."
        )
    if (hours := observed.get("hours", 0)) >= 1:
        notes.append(f"The lists of run '{run}' were captured over {hours:g} hours, so its index may have changed.")
    return notes


def _agrees(document: Document, record: DocumentRecord, *, is_page: bool) -> bool:
    """An engine may hold only a passage of a document, or a web page with its menus."""
    text, theirs = _letters(document.text), _letters(without_markup(record.text))
    title, their_title = _letters(document.title), _letters(without_markup(record.title))
    fields = (
        (_letters(value), document.fields[name]) for name, value in record.fields.items() if name in document.fields
    )
    return (
        (not text or theirs in text or (is_page and text in theirs))
        and (not title or their_title in title or title in their_title or their_title in text)
        and all(value == _letters(own) for value, own in fields)
    )


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()
