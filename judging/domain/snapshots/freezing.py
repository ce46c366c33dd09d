"""Turning a corpus into a snapshot."""

import hashlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count as counting

from django.utils import timezone

from judging.domain.content import contents
from judging.domain.content.texts import content_digest, digest_of, single_spaced, texts_of
from judging.domain.locking import bump_revision, locked
from judging.domain.outcome import Outcome
from judging.domain.results.runs import resolve_again
from judging.domain.reviewing.items import synchronise
from judging.domain.reviewing.rebinding import bind_unfrozen
from judging.domain.snapshots.corpus_options import narrowed
from judging.formats.records import DocumentRecord
from judging.models import Document, Entry, Snapshot, State
from workbench import bulk
from workbench.accounts.models import Project
from workbench.bar import Report, reported
from workbench.database import compress_quickly
from workbench.errors import Refused
from workbench.rows import Among, plain
from workbench.wording import count, some

LONGEST_NAME = 100


def check_name(name: str) -> None:
    if name.lower() == "latest" or len(name) > LONGEST_NAME:
        raise Refused(f"A snapshot's name has at most {LONGEST_NAME} characters, and is not 'latest'.")


def freeze(project: Project, documents: list[Document], name: str = "") -> Outcome:
    """Store documents from `prepare` as the newest snapshot."""
    check_name(name)
    digest = hashlib.sha256("".join(sorted(document.digest for document in documents)).encode()).hexdigest()
    with locked(project):
        newest = contents.newest_snapshot(project)
        same = project.snapshots.filter(name=name).first() if name else newest
        if same and same.digest == digest:
            return Outcome(f"Snapshot '{same.name}' already holds these documents. Nothing changed.", changed=False)
        if same and name:
            raise Refused(f"Snapshot '{name}' holds other content, and a snapshot never changes. Choose another name.")
        snapshot = project.snapshots.create(
            name=name or _dated_name(project),
            digest=digest,
            size=len(documents),
            field_names=sorted({field for document in documents for field in document.fields}),
        )
        new = _store(project, snapshot, documents)
        outcome = Outcome(f"Snapshot '{snapshot.name}' holds {count(len(documents), 'document')}.")
        if newest:
            outcome.summary += f" New or changed: {new:,}."
            outcome.notes += _note_removed(newest, snapshot)
        elif adopted := project.runs.update(snapshot=snapshot):
            outcome.notes.append(f"{count(adopted, 'run')} imported earlier will be read on this snapshot.")
        resolve_again(project, project.runs.filter(has_urls=True))
        bind_unfrozen(project, snapshot)
        synchronise(project)
        bump_revision(project)
        if stale := project.items.filter(current=True, state=State.STALE).count():
            outcome.notes.append(f"Graded on content that has since changed: {count(stale, 'item')}.")
        known = project.destination_set.order_by("doc").values_list("doc", flat=True).distinct()
        if not newest and known.exists() and not snapshot.entries.filter(doc__in=known).exists():
            raise Refused(
                f"None of the project's results ({some(known[:3])}) is in this corpus "
                f"({some(document.doc for document in documents[:3])}). Their IDs seem to be of different kinds."
            )
        return outcome


def prepare(project: Project, records: Iterable[DocumentRecord]) -> list[Document]:
    """The slow part, which needs no lock."""
    documents = texts_of(records, partial(plain(Document), project_id=project.pk))
    for document in documents:
        body = f"html {document.html}" if document.html else f"text {document.text}"
        document.digest = digest_of(
            [document.doc, document.url, document.title, document.own_title], document.fields, body
        )
    return documents


def with_page_digests(documents: list[Document]) -> list[Document]:
    as_it_comes = Project(shown_fields=[])
    for document in documents:
        document.page_digest = content_digest(as_it_comes, document, single_spaced(document.text))
    return documents


def prepare_pages(
    project: Project, records: list[DocumentRecord], selector: str, notes: list[str], report: Report
) -> list[Document]:
    """`prepare`, with a selector for the main content if there is one."""
    counted = reported(records, "Finding the main content", report)
    return prepare(project, narrowed(counted, selector, notes) if selector else counted)


def _note_removed(earlier: Snapshot, snapshot: Snapshot) -> list[str]:
    kept = set(snapshot.entries.values_list("doc", flat=True))
    if not (removed := sorted(set(earlier.entries.values_list("doc", flat=True)) - kept)):
        return []
    return [f"Removed since '{earlier.name}': {count(len(removed), 'document')} ({some(removed, 3)})."]


def _store(project: Project, snapshot: Snapshot, documents: list[Document]) -> int:
    """Store the documents that no snapshot holds yet, and return how many those are."""
    ids: dict[str, int] = {}
    if project.document_set.exists():
        stored = project.document_set.filter(Among("digest", [each.digest for each in documents]))
        ids = dict(stored.values_list("digest", "pk"))
    fresh = [each for each in documents if each.digest not in ids]
    compress_quickly()
    with ThreadPoolExecutor(1) as aside:  # It digests the next batch while the database stores this one.
        bulk.insert_batches(aside.map(with_page_digests, bulk.batches(fresh)), numbered=True)
    make = partial(plain(Entry), snapshot_id=snapshot.pk)
    bulk.insert([make(doc=each.doc, document_id=ids.get(each.digest, each.id)) for each in documents])
    return len(fresh)


def _dated_name(project: Project) -> str:
    today, taken = timezone.localdate().isoformat(), set(project.snapshots.values_list("name", flat=True))
    return next(name for n in counting(1) if (name := today if n == 1 else f"{today}-{n}") not in taken)
