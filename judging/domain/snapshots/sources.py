"""Saved sources, and the job that freezes one."""

from collections.abc import Callable, Iterable
from typing import Any, BinaryIO

from judging.connectors.sources import SOURCES
from judging.domain import connections
from judging.domain.content.addresses import split_url
from judging.domain.content.nesting import shallow_page
from judging.domain.outcome import Outcome
from judging.domain.snapshots import freezing
from judging.domain.snapshots.corpus_options import check_selector
from judging.formats.records import DocumentRecord
from judging.formats.source import opened
from judging.formats.webpages import absolute, head_of
from judging.models import SnapshotSource
from workbench.accounts.models import Project
from workbench.errors import BadFile, Refused
from workbench.jobs import running
from workbench.jobs.models import Job
from workbench.jobs.progress import Progress
from workbench.wording import count, some


def import_source(project: Project, name: str, stream: BinaryIO) -> Outcome:
    """Only for the command line: the file may name a private address or a variable."""
    with opened(name, stream) as file:
        kind, settings, secret, rest = connections.read_file(SOURCES, "source", file)
        try:
            check_selector(settings["selector"])
        except Refused as error:
            raise BadFile(f"selector: {error}") from None
    saved = project.sources.filter(name=rest["name"]).first() or SnapshotSource(project=project, name=rest["name"])
    notes = connections.save(saved, kind, settings, secret, by_operator=True)
    return Outcome(f"Saved source '{saved.name}' ({kind.label}).", notes)


def find_source(project: Project, name: str) -> SnapshotSource:
    saved = {each.name: each for each in project.sources.order_by("name")}
    if name not in saved:
        known = f"It has {some(saved)}." if saved else "Add one with 'workbench import source'."
        raise Refused(f"The project has no source {some([name])}. {known}")
    return saved[name]


def last_job(saved: SnapshotSource) -> Job | None:
    work = f"{freeze_source.__module__}.{freeze_source.__name__}"
    return saved.project.jobs.filter(work=work, arguments__source_id=saved.pk).order_by("id").last()


def start_freezing(saved: SnapshotSource, name: str, *, by: str, onward: str) -> Job:
    """Pressing the button twice starts one job."""
    if (job := last_job(saved)) and job.is_unfinished:
        return job
    return running.start(saved.project, freeze_source, _plan(saved, name), title=_title(saved), by=by, onward=onward)


def freeze_now(saved: SnapshotSource, name: str, *, resume: bool = False) -> Job:
    """`resume` goes on from the pages that the last attempt fetched."""
    if not resume:
        return running.run_now(saved.project, freeze_source, _plan(saved, name), title=_title(saved))
    if not (job := last_job(saved)) or job.state == Job.State.DONE:
        raise Refused(f"There is no unfinished attempt to freeze '{saved.name}'. Leave out --resume.")
    if name:
        job.arguments = _plan(saved, name)
        job.save(update_fields=["arguments"])
    running.retry_now(job)
    return job


def _plan(saved: SnapshotSource, name: str) -> dict[str, Any]:
    freezing.check_name(name)
    return {"source_id": saved.pk, "name": name}


def _title(saved: SnapshotSource) -> str:
    return f"Freeze {saved.name}"


def freeze_source(progress: Progress, source_id: int, name: str) -> Callable[[], Outcome]:
    """A job. A retry reads the settings afresh, so that a raised limit or a path left out takes effect."""
    project = progress.project
    if not (saved := project.sources.filter(pk=source_id).first()):
        raise Refused("The source has been deleted.")
    with connections.opened(saved, SOURCES[saved.kind], by_command=progress.by_command) as source:
        records, notes = list(source.documents(progress)), source.notes
    if source.has_aliases:
        records = _without_aliases(records, notes)
    documents = freezing.prepare_pages(project, records, saved.settings["selector"], notes, progress.report)

    def store() -> Outcome:
        outcome = freezing.freeze(project, documents, name)
        outcome.notes[:0] = notes
        return outcome

    return store


def _without_aliases(records: Iterable[DocumentRecord], notes: list[str]) -> list[DocumentRecord]:
    """Keep one address for each page. A canonical link is believed only if its target reads the same."""
    pages: dict[str, DocumentRecord] = {}
    for record in sorted(records, key=lambda each: (len(each.url), each.url)):
        pages.setdefault(split_url(record.url)[0], record)
    aliases = []
    for address, record in list(pages.items()):
        canonical = head_of(record.html).canonical
        named = (split_url(absolute(record.url, canonical))[0] if canonical else "", address.partition("?")[0])
        others = (pages[each] for each in named if each != address and each in pages)
        if any(shallow_page(other).text() == shallow_page(record).text() for other in others):
            aliases.append(pages.pop(address).url)
    if aliases:
        notes.append(f"Left out {count(len(aliases), 'copy', 'copies')} of other pages: {some(aliases, 3)}.")
    return list(pages.values())
