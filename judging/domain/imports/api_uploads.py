"""Importing a script's upload. It comes with all its choices made, so a question about it is a refusal."""

from collections.abc import Callable
from typing import Any, BinaryIO

from django.db import transaction

from judging.domain.dry_runs import perform
from judging.domain.imports import previews
from judging.domain.imports.importing import import_file, read_file
from judging.domain.outcome import Outcome
from workbench.accounts.models import Project
from workbench.errors import Refused
from workbench.jobs import running, uploads
from workbench.jobs.models import Job
from workbench.jobs.progress import Progress


def take_in(
    project: Project, kind: str, name: str, stream: BinaryIO, *, by: str, dry: bool, **choices: Any
) -> Outcome | Job:
    """Import a small file now, or start a job for a large one. `choices` are `format`, `columns` and `options`."""
    if not previews.is_large(stream):  # It never reaches the database, where a log would be unmasked.
        return perform(lambda: import_file(project, kind, name, stream, by=by, **choices), dry=dry)
    with transaction.atomic():
        upload = previews.begin(project, name, stream, kind)
        arguments = {"upload_id": upload.pk, "kind": kind, "dry": dry, "choices": choices}
        title = f"{'Try importing' if dry else 'Import'} {upload.name}"
        return running.start(project, import_as_job, arguments, title=title, by=by)


def import_as_job(
    progress: Progress, upload_id: int, kind: str, dry: bool, choices: dict[str, Any]
) -> Callable[[], Outcome]:
    project = progress.project
    if not (upload := project.uploads.filter(pk=upload_id).first()):
        raise Refused("The file is no longer kept. Send it again.")
    try:
        with uploads.reopened(upload) as file:
            store = read_file(project, kind, upload.name, file, by=progress.job.by, report=progress.report, **choices)
    except Refused:
        upload.delete()  # Trying it again would change nothing, and a log names its readers.
        raise

    def finish() -> Outcome:
        outcome = perform(store, dry=dry)
        upload.delete()
        return outcome

    return finish
