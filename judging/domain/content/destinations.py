"""From a result as a file gives it to a destination."""

import html
import re
from collections.abc import Iterable
from operator import itemgetter

from judging.domain.content.places import Locator, Place
from judging.formats.records import Hit
from judging.models import Destination, Snapshot
from workbench import bulk
from workbench.accounts.models import Project
from workbench.rows import AMONG_AT_ONCE, Among, plain

# What engines wrap matches in. Anything else that looks like a tag, such as List<String>, is text.
ENGINE_MARKUP = re.compile(r"</?(?:em|b|i|u|strong|mark|span|hi|sep|br|font)\b[^<>]{0,300}>|__/?ais-highlight__")
NOT_WANTED = Place("", ""), ""


def without_markup(text: str) -> str:
    return " ".join(html.unescape(ENGINE_MARKUP.sub("", text)).split())


class Resolver:
    """Finds destinations for results made on one snapshot. Call it under the project's lock."""

    def __init__(self, project: Project, snapshot: Snapshot | None, *, keep_anchors: bool = False) -> None:
        self.project, self.snapshot = project, snapshot
        keep_anchors = keep_anchors or not project.ignore_anchors
        self.locator = Locator(self.here, self.elsewhere, project.equivalent_urls, keep_anchors=keep_anchors)

    def place(self, hit: Hit, line: int | None = None) -> Place:
        return self.locator.place(hit, line)

    def destinations(self, places: dict[Hit, Place]) -> dict[Hit, int]:
        """The ID of each hit's destination, which is stored if it is new."""
        wanted: dict[tuple[str, str], tuple[Place, str]] = {}
        keys = [place[:2] for place in places.values()]
        for key, (hit, place) in zip(keys, places.items(), strict=True):
            known, title = wanted.get(key, NOT_WANTED)
            wanted[key] = known if known.url else place, title or (hit.title and without_markup(hit.title))
        ids: dict[tuple[str, str], int] = {}
        described = []
        for pk, doc, anchor, url, title in self._stored(wanted):
            ids[doc, anchor] = pk
            place, new_title = wanted.get((doc, anchor), NOT_WANTED)
            if (place.url and not url) or (new_title and not title):
                described.append(plain(Destination)(id=pk, url=url or place.url, title=title or new_title))
        bulk.update(described, ["url", "title"])
        # Their numbers must owe nothing to a ranker's order. Two plain sorts are quicker than one of pairs.
        missing = sorted(sorted((key for key in wanted if key not in ids), key=itemgetter(1)), key=itemgetter(0))
        make, project = plain(Destination), self.project.pk
        new = [
            make(project_id=project, doc=doc, anchor=anchor, by_address=by_address, url=url, title=title)
            for (doc, anchor, by_address, url), title in map(wanted.__getitem__, missing)
        ]
        bulk.insert(new, numbered=True)
        ids.update(zip(missing, (each.id for each in new), strict=True))
        return dict(zip(places, map(ids.__getitem__, keys), strict=True))

    def lacking(self, places: Iterable[Place]) -> set[str]:
        """The document IDs that the snapshot does not hold."""
        docs = {place.doc for place in places} if self.snapshot else set()
        for batch in bulk.batches(sorted(docs), AMONG_AT_ONCE):
            assert self.snapshot
            docs.difference_update(self.snapshot.entries.filter(Among("doc", batch)).values_list("doc", flat=True))
        return docs

    def _stored(self, keys: Iterable[tuple[str, str]]) -> Iterable[tuple[int, str, str, str, str]]:
        stored = Destination.objects.filter(project=self.project)
        for batch in bulk.batches(sorted({doc for doc, _ in keys}), AMONG_AT_ONCE):
            yield from stored.filter(Among("doc", batch)).values_list("pk", "doc", "anchor", "url", "title")

    def here(self) -> Iterable[tuple[str, str]]:
        return self.snapshot.entries.values_list("document__address", "doc") if self.snapshot else []

    def elsewhere(self) -> Iterable[tuple[str, str]]:
        return self.project.document_set.exclude(entries__snapshot=self.snapshot).values_list("address", "doc")
