"""From a result as a file gives it to a destination."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from judging.domain.addresses import Equivalents, split_url
from judging.formats.records import Hit
from judging.models import Destination, Snapshot
from workbench import bulk
from workbench.accounts.models import Project
from workbench.errors import BadFile
from workbench.rows import Among, plain
from workbench.wording import some

LONGEST_ID, LONGEST_ANCHOR = 2000, 500  # Bytes. Together they must fit an entry of a PostgreSQL index.
# What engines wrap matches in. Anything else that looks like a tag, such as List<String>, is text.
ENGINE_MARKUP = re.compile(r"</?(?:em|b|i|u|strong|mark|span|hi|sep|br|font)\b[^<>]{0,300}>|__/?ais-highlight__")


class Place(NamedTuple):
    doc: str
    anchor: str
    by_address: bool = False
    url: str = ""


NOT_WANTED = Place("", ""), ""


def without_markup(text: str) -> str:
    return " ".join(html.unescape(ENGINE_MARKUP.sub("", text)).split())


class Resolver:
    """Finds destinations for results made on one snapshot. Call it under the project's lock."""

    def __init__(self, project: Project, snapshot: Snapshot | None, *, keep_anchors: bool = False) -> None:
        self.project, self.snapshot = project, snapshot
        self.keep_anchors = keep_anchors or not project.ignore_anchors
        self.equivalent = Equivalents(project.equivalent_urls)

    def place(self, hit: Hit, line: int | None = None) -> Place:
        doc, anchor, address = hit.doc, hit.anchor, ""
        if hit.url:
            address, fragment = split_url(hit.url)
            address, anchor = self.equivalent(address), anchor or fragment.replace("\0", "")
        # A snapshot of sections gives each its own URL, anchor and all.
        if address and anchor and (sections := self._documents_at(f"{address}#{anchor}")):
            doc = doc or self._document_at(f"{address}#{anchor}", line)
            anchor = "" if doc in sections else anchor
        doc = doc or self._document_at(address, line)
        place = Place(doc or address, anchor if self.keep_anchors else "", not doc, address)
        if hit.url and (len(place.doc.encode()) > LONGEST_ID or len(place.anchor.encode()) > LONGEST_ANCHOR):
            limits = f"{LONGEST_ID:,} bytes once escaped, or its anchor over {LONGEST_ANCHOR}"
            raise BadFile(f"the URL {some([hit.url])} is over {limits}", line)
        return place

    def destinations(self, places: dict[Hit, Place]) -> dict[Hit, int]:
        """The ID of each hit's destination, which is stored if it is new."""
        wanted: dict[tuple[str, str], tuple[Place, str]] = {}
        for hit, place in places.items():
            known, title = wanted.get(place[:2], (place, ""))
            wanted[place[:2]] = known if known.url else place, title or (hit.title and without_markup(hit.title))
        ids: dict[tuple[str, str], int] = {}
        described = []
        for pk, doc, anchor, url, title in self._stored(wanted):
            ids[doc, anchor] = pk
            place, new_title = wanted.get((doc, anchor), NOT_WANTED)
            if (place.url and not url) or (new_title and not title):
                described.append(plain(Destination)(id=pk, url=url or place.url, title=title or new_title))
        bulk.update(described, ["url", "title"])
        new = {key: each for key, each in wanted.items() if key not in ids}
        bulk.insert(
            [
                plain(Destination)(project_id=self.project.pk, title=title, **place._asdict())
                for place, title in new.values()
            ]
        )
        ids.update(((doc, anchor), pk) for pk, doc, anchor, _, _ in self._stored(new))
        return {hit: ids[place[:2]] for hit, place in places.items()}

    def lacking(self, places: Iterable[Place]) -> set[str]:
        """The document IDs that the snapshot does not hold."""
        docs = {place.doc for place in places} if self.snapshot else set()
        for batch in bulk.batches(list(docs)):
            assert self.snapshot
            docs.difference_update(self.snapshot.entries.filter(Among("doc", batch)).values_list("doc", flat=True))
        return docs

    def _stored(self, keys: Iterable[tuple[str, str]]) -> Iterable[tuple[int, str, str, str, str]]:
        stored = Destination.objects.filter(project=self.project)
        for batch in bulk.batches({doc for doc, _ in keys}):
            yield from stored.filter(Among("doc", batch)).values_list("pk", "doc", "anchor", "url", "title")

    def _documents_at(self, address: str) -> set[str]:
        return self._here.get(address) or self._elsewhere.get(address) or set()

    def _document_at(self, address: str, line: int | None) -> str:
        docs = self._documents_at(address) or {""}
        if len(docs) > 1:
            cause = f"'{address}' is the URL of several documents ({some(sorted(docs))}). Add a 'doc' column"
            raise BadFile(cause, line)
        return next(iter(docs))

    @cached_property
    def _here(self) -> dict[str, set[str]]:
        entries = self.snapshot.entries.values_list("document__address", "doc") if self.snapshot else []
        return self._by_address(entries)

    @cached_property
    def _elsewhere(self) -> dict[str, set[str]]:
        """A page that has left the snapshot, or is yet to come, keeps its ID."""
        documents = self.project.document_set.exclude(entries__snapshot=self.snapshot).values_list("address", "doc")
        return {address: docs for address, docs in self._by_address(documents).items() if len(docs) == 1}

    def _by_address(self, documents: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
        docs = defaultdict(set)
        for address, doc in documents:
            if address:
                docs[self.equivalent(address)].add(doc)
                # A site's own search gives paths with no host.
                if origin := re.match(r"https?://[^/?#]*", address):
                    docs[address[origin.end() :] or "/"].add(doc)
        return docs
