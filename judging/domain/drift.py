"""Noticing that a live engine holds other content than the snapshot does."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from judging.domain.destinations import Resolver, without_markup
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
        for document in held.defer("html"):
            compared.add(document.doc)
            if not all(_agrees(document, record) for record in by_doc[document.doc]):
                differing.add(document.doc)
    return {"compared": len(compared), "differing": len(differing), "examples": sorted(differing)[:5]}


def drift_note(run: str, drift: dict[str, Any]) -> str:
    if not drift.get("differing"):
        return ""
    return (
        f"When run '{run}' was captured, its engine held other content than the snapshot for {drift['differing']:,} of "
        f"{count(drift['compared'], 'document')}, such as {some(drift['examples'], 3)}. Grades are for the snapshot."
    )


def _agrees(document: Document, record: DocumentRecord) -> bool:
    """An engine may hold a passage of the page, or the page with its menus, so either text may contain the other."""
    text, theirs = _letters(document.text), _letters(without_markup(record.text))
    title, their_title = _letters(document.title), _letters(without_markup(record.title))
    fields = (
        (_letters(value), document.fields[name]) for name, value in record.fields.items() if name in document.fields
    )
    return (
        (not text or theirs in text or text in theirs)
        and (not title or their_title in title or title in their_title or their_title in text)
        and all(value == _letters(own) for value, own in fields)
    )


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()
