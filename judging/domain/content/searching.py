"""Finding the documents of a snapshot that hold some words."""

import unicodedata
from dataclasses import dataclass

from django.db.models import QuerySet

from judging.models import Document, Entry, Snapshot
from workbench.rows import Among

MOST_WORDS, WORDS_BEFORE, EXCERPT = 8, 10, 240


@dataclass(frozen=True)
class Match:
    document: Document
    excerpt: str


def search(snapshot: Snapshot, text: str) -> list[int] | QuerySet[Entry, int]:
    """The documents that hold every word. Those with the words in their title or ID come first.

    The words are compared here, since SQLite folds the case of ASCII alone, and PostgreSQL as its locale says.
    """
    words = _words(text)
    if not words:
        return snapshot.entries.order_by("doc").values_list("document", flat=True)
    found = []
    rows = Document.objects.filter(entries__snapshot=snapshot).values_list("pk", "doc", "title", "text", "fields")
    for pk, doc, title, body, fields in rows.iterator(500):
        name = _folded(f"{doc} {title}")
        if lacking := [word for word in words if word not in name]:
            rest = _folded(" ".join([body, *fields.values()]))
            if not all(word in rest for word in lacking):
                continue
        found.append((len(lacking), doc, pk))
    return [pk for _, _, pk in sorted(found)]


def matches(documents: list[int], text: str) -> list[Match]:
    """A few of the documents found, each with the place where a word first stands."""
    stored = Document.objects.filter(Among("pk", documents)).defer("html")
    by_id = {document.pk: document for document in stored}
    return [Match(by_id[pk], _excerpt(by_id[pk], _words(text))) for pk in documents]


def _excerpt(document: Document, wanted: list[str]) -> str:
    words = " ".join([document.text, *document.fields.values()]).split()
    places = (at for each in wanted for at, word in enumerate(words) if each in _folded(word))
    start = max(next(places, 0) - WORDS_BEFORE, 0)
    shown = " ".join(words[start : start + EXCERPT])
    return "…" * bool(start) + shown[:EXCERPT] + "…" * (len(shown) > EXCERPT)


def _words(text: str) -> list[str]:
    return _folded(text).split()[:MOST_WORDS]


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    # The capital of a dotted i folds to an i with a second dot.
    return unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i")
