"""Which document and anchor a result leads to. No database is needed, so a CI gate matches as an import does."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from judging.domain.content.addresses import Equivalents, split_url
from judging.formats.limits import BYTES
from judging.formats.records import Hit, ListRecord
from workbench.errors import BadFile
from workbench.wording import count, some

LONGEST_ID, LONGEST_ANCHOR = BYTES["doc"], BYTES["anchor"]
Addresses = Callable[[], Iterable[tuple[str, str]]]  # Each document's address and ID, fetched only if a URL needs them.


class Place(NamedTuple):
    doc: str
    anchor: str
    by_address: bool = False
    url: str = ""


class Locator:
    """`here` are the documents of the snapshot that the results were made on, and `elsewhere` those of any other."""

    def __init__(
        self, here: Addresses, elsewhere: Addresses, equivalent_urls: Iterable[list[str]], *, keep_anchors: bool
    ) -> None:
        self.here, self.elsewhere, self.keep_anchors = here, elsewhere, keep_anchors
        self.equivalent = Equivalents(equivalent_urls)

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

    def places(self, records: Iterable[ListRecord]) -> dict[Hit, Place]:
        places: dict[Hit, Place] = {}
        for record in records:
            for hit in record.hits:
                if hit not in places:
                    places[hit] = self.place(hit, record.line)
        return places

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
        return self._by_address(self.here())

    @cached_property
    def _elsewhere(self) -> dict[str, set[str]]:
        """A page that has left the snapshot, or is yet to come, keeps its ID."""
        return {address: docs for address, docs in self._by_address(self.elsewhere()).items() if len(docs) == 1}

    def _by_address(self, documents: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
        docs = defaultdict(set)
        for address, doc in documents:
            if address:
                docs[self.equivalent(address)].add(doc)
                # A site's own search gives paths with no host.
                if origin := re.match(r"https?://[^/?#]*", address):
                    docs[address[origin.end() :] or "/"].add(doc)
        return docs


def note_lacking(
    snapshot: str, places: Collection[Place], lacking: set[str], examples: Callable[[bool], Iterable[str]]
) -> list[str]:
    """Name a run's documents that the snapshot lacks, and refuse a run that has no others.

    `examples` gives a few of the snapshot's URLs when called with True, and otherwise a few of its IDs.
    """
    if not lacking:
        return []
    if len(lacking) == len({place.doc for place in places}):
        held = examples(all(place.by_address for place in places))
        raise BadFile(
            f"none of its results ({some(sorted(lacking), 3)}) is in snapshot '{snapshot}' ({some(held)}). "
            "Their IDs seem to be of different kinds; base URLs can be declared equivalent in the settings"
        )
    return [f"Snapshot '{snapshot}' lacks {count(len(lacking), 'document')} of the run: {some(sorted(lacking))}."]
