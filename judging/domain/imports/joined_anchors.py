"""Telling `doc#anchor` from an ID with a `#` in it, in formats that have no place for an anchor."""

from collections.abc import Iterable

from judging.domain.content.places import LONGEST_ANCHOR
from judging.domain.outcome import Outcome
from judging.formats.records import Hit, JudgmentRecord, ListRecord
from judging.models import Snapshot
from workbench import bulk
from workbench.accounts.models import Project
from workbench.rows import Among
from workbench.wording import count, some

MOST_CUTS = 4  # A route and an anchor each bring a #, and real IDs have few.


class Sections:
    """An ID is cut only where the project knows no such document, and does know the one before the `#`."""

    def __init__(self, project: Project, snapshot: Snapshot | None) -> None:
        self.project, self.snapshot = project, snapshot

    def restore_grades(self, records: list[JudgmentRecord]) -> list[Outcome]:
        found = self._found(record.doc for record in records)
        for record in records if found else ():
            record.doc, record.anchor = found.get(record.doc, (record.doc, ""))
        return _said(found)

    def restore_lists(self, lists: list[ListRecord]) -> list[Outcome]:
        found = self._found(hit.doc for record in lists for hit in record.hits)
        for record in lists if found else ():
            record.hits = [_cut(hit, *found[hit.doc]) if hit.doc in found else hit for hit in record.hits]
        return _said(found)

    def _found(self, names: Iterable[str]) -> dict[str, tuple[str, str]]:
        cuts = {name: _cuts(name) for name in {name for name in names if "#" in name}}
        held: set[str] = set()
        stored: set[tuple[str, str]] = set()
        for batch in bulk.batches({*cuts, *(doc for each in cuts.values() for doc, _ in each)}):
            stored.update(self.project.destination_set.filter(Among("doc", batch)).values_list("doc", "anchor"))
            if self.snapshot:
                held.update(self.snapshot.entries.filter(Among("doc", batch)).values_list("doc", flat=True))
        found = {}
        for name, each in cuts.items():
            likely = [cut for cut in each if cut in stored] or [cut for cut in each if cut[0] in held]
            if likely and name not in held and (name, "") not in stored:
                found[name] = likely[0]
        return found


def _cuts(name: str) -> list[tuple[str, str]]:
    pieces = name.rsplit("#", MOST_CUTS)
    cuts = (("#".join(pieces[:end]), "#".join(pieces[end:])) for end in range(len(pieces) - 1, 0, -1))
    return [(doc, anchor) for doc, anchor in cuts if anchor and len(anchor.encode()) <= LONGEST_ANCHOR]


def _cut(hit: Hit, doc: str, anchor: str) -> Hit:
    return hit._replace(doc=doc, anchor=anchor)


def _said(found: dict[str, tuple[str, str]]) -> list[Outcome]:
    note = f"Read {count(len(found), 'ID')} as a known document and an anchor: {some(sorted(found), 3)}."
    return [Outcome(note, changed=False)] if found else []
