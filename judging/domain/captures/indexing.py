"""A snapshot as the engines that search it see it."""

from collections.abc import Iterator
from itertools import pairwise

from django.conf import settings
from django.db import connection

from judging.connectors.rankers.base import Frozen, Section
from judging.domain.content.pages import Page
from judging.models import Document, Snapshot

MOST_SECTIONS = 2000  # Of one page.


def frozen(snapshot: Snapshot, *, by_section: bool) -> Frozen:
    def sections() -> Iterator[Section]:
        documents = Document.objects.filter(entries__snapshot=snapshot).order_by("entries__doc")
        columns = ("doc", "own_title", "text", "fields", *["html"] * by_section)
        for doc, title, text, fields, *html in documents.values_list(*columns).iterator(500):
            parts = _parts(html[0], title) if any(html) else [("", title, text)]
            yield from (Section(doc, anchor, heading, own, fields) for anchor, heading, own in parts)

    database = None
    if connection.vendor == "postgresql":
        database = {
            key: value for key, value in connection.get_connection_params().items() if isinstance(value, str | int)
        }
    digest = f"{snapshot.digest[:40]}{'s' if by_section else 'p'}"
    return Frozen(digest, snapshot.field_names, sections, settings.HOME / "cache", database)


def _parts(html: str, title: str) -> list[tuple[str, str, str]]:
    """The anchor, heading and own text of each section. What comes before the first subheading stands for the page."""
    page = Page(html)
    whole, starts, at = page.text(), {0: ("", title)}, 0
    for anchor, heading in page.headings(MOST_SECTIONS):
        text = page.text(anchor)
        found = whole.find(text, at)
        at = found if found >= 0 else max(whole.find(text), 0)
        starts.setdefault(at, (anchor, heading))
    edges = [*sorted(starts), len(whole)]
    return [(*starts[start], whole[start:end].removeprefix(starts[start][1]).strip()) for start, end in pairwise(edges)]
