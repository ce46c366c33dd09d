"""Importing a file, whole or not at all. Uploads and commands both come through here."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from django.db import transaction

from judging.domain import freezing
from judging.domain.imported_grades import import_grades
from judging.domain.locking import locked
from judging.domain.outcome import Outcome
from judging.domain.packs import change_pack
from judging.domain.runs import add_run
from judging.formats import readers
from judging.formats.source import Source
from judging.models import Import
from workbench.accounts.models import Project
from workbench.errors import BadFile


@contextmanager
def opened(name: str, stream: BinaryIO) -> Iterator[Source]:
    """Read a file, and put its name on any fault that is found in it."""
    try:
        yield Source.read(name, stream)
    except BadFile as error:
        error.name = name
        raise


def import_file(
    project: Project, kind: str, name: str, stream: BinaryIO, *, format: str = "", by: str = "", options: dict[str, Any]
) -> Outcome:
    """`options` are those of the operation that stores this kind of file."""
    with opened(name, stream) as source:
        store = _parse(project, kind, source, format, options)
        digest = hashlib.sha256(source.data).hexdigest()
        with locked(project):
            revision = project.revision
            file_name = name.encode(errors="replace").decode()
            outcome = store(project.imports.create(kind=kind, file_name=file_name, digest=digest, by=by))
            project.refresh_from_db(fields=["revision"])
            if not outcome.changed and project.revision == revision:
                transaction.set_rollback(True)
    outcome.notes[:0] = source.notes
    return outcome


def _parse(
    project: Project, kind: str, source: Source, format: str, options: dict[str, Any]
) -> Callable[[Import], Outcome]:
    """Do what needs no lock, and return the step that does."""
    if kind == "corpus":
        documents = freezing.prepare(project, readers.read_corpus(source, format))
        return lambda imported: freezing.freeze(project, documents, **options)
    if kind == "pack":
        tasks = readers.read_pack(source, format)
        return lambda imported: change_pack(project, tasks, by=imported.by, **options)
    if kind == "run":
        lists = readers.read_run(source, format)
        return lambda imported: add_run(project, lists, by=imported.by, **options)
    rows = readers.read_judgments(source, format)
    return lambda imported: import_grades(imported, rows, **options)
