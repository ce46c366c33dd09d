"""Importing a file, whole or not at all. Uploads and commands both come through here."""

import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, BinaryIO

from django.db import transaction

from judging.domain.imports.import_entries import note_import
from judging.domain.imports.logs import count_log
from judging.domain.imports.mixed_files import bring_grades, bring_pack, bring_run
from judging.domain.imports.withdrawing import note_made
from judging.domain.locking import locked
from judging.domain.outcome import Outcome
from judging.domain.snapshots import corpus_options, freezing
from judging.formats import readers
from judging.formats.logs import reading
from judging.formats.records import DocumentRecord
from judging.formats.source import Source, opened
from judging.models import Import
from workbench.accounts.models import Project
from workbench.bar import Report, reported, silent
from workbench.errors import naming
from workbench.text import storable

Store = Callable[[Import], Outcome]
FORMATS = readers.FORMATS | {"log": reading.FORMATS}


def import_file(
    project: Project,
    kind: str,
    name: str,
    stream: BinaryIO,
    *,
    format: str = "",
    by: str = "",
    options: dict[str, Any],
    columns: dict[str, str] | None = None,
    report: Report = silent,
) -> Outcome:
    """`options` are those of the operation that stores this kind of file.

    `columns` maps a table's headings to those of `columns.names`, or to a blank to ignore them.
    """
    store = read_file(
        project, kind, name, stream, format=format, by=by, options=options, columns=columns, report=report
    )
    report("Storing", 0, 0)
    return store()


def read_file(
    project: Project,
    kind: str,
    name: str,
    stream: BinaryIO,
    *,
    format: str,
    by: str,
    options: dict[str, Any],
    columns: dict[str, str] | None = None,
    report: Report,
) -> Callable[[], Outcome]:
    """Do what needs no lock, and return the step that does."""
    report("Reading", 0, 0)
    if kind == "log":
        return count_log(project, name, stream, by=by, format=format, columns=columns, report=report, **options)
    with opened(name, stream) as source:
        source.columns = dict(columns or {})
        store = _parse(project, kind, source, format, options, report)
    # The file's bytes and text are not needed while it is stored.
    digest, notes = hashlib.sha256(source.data).hexdigest() if source.data else "", source.notes
    return lambda: _record(project, kind, name, digest, notes, by, store)


def import_folder(project: Project, folder: Path, *, options: dict[str, Any], report: Report = silent) -> Outcome:
    source = Source(str(folder), b"")
    with naming(source.name):
        store = _corpus(project, source, readers.read_folder(source, folder), report, **options)
    report("Storing", 0, 0)
    return _record(project, "corpus", source.name, "", source.notes, "", store)


def _record(project: Project, kind: str, name: str, digest: str, notes: list[str], by: str, store: Store) -> Outcome:
    with naming(name), locked(project):
        revision = project.revision
        imported = project.imports.create(kind=kind, file_name=storable(name), digest=digest, by=by)
        outcome = store(imported)
        note_made(imported, outcome.summary)
        note_import(imported, outcome.summary)
        project.refresh_from_db(fields=["revision"])
        if not (outcome.changed or imported.made) and project.revision == revision:
            transaction.set_rollback(True)
    outcome.notes[:0] = notes
    return outcome


def _parse(project: Project, kind: str, source: Source, format: str, options: dict[str, Any], report: Report) -> Store:
    if kind == "corpus":
        return _corpus(project, source, readers.read_corpus(source, format), report, **options)
    if kind == "pack":
        tasks = readers.read_pack(source, format)
        return lambda imported: bring_pack(imported, tasks, **options)
    if kind == "run":
        ranked, options = readers.read_ranked(source, format), dict(options)
        lists = ranked.run(options.pop("pick", ""), options.get("name", ""))
        return lambda imported: bring_run(imported, ranked, lists, **options)
    graded = readers.read_graded(source, format)
    return lambda imported: bring_grades(imported, graded, **options)


def _corpus(
    project: Project,
    source: Source,
    records: Iterable[DocumentRecord],
    report: Report,
    name: str = "",
    selector: str = "",
    base_url: str = "",
) -> Store:
    freezing.check_name(name)
    corpus_options.check_selector(selector)
    corpus_options.check_base_url(base_url)
    located = corpus_options.with_urls(
        reported(records, "Reading documents", report, lambda: source.expected), base_url
    )
    documents = freezing.prepare_pages(project, located, selector, source.notes, report)
    return lambda imported: freezing.freeze(project, documents, name)
