"""Importing a large upload as a job."""

from collections.abc import Callable
from typing import Any, BinaryIO

from django.db import transaction

from judging.domain.importing import read_file
from judging.domain.outcome import Outcome
from judging.domain.packs import Grades, GradesAtStake
from workbench.accounts.models import Project
from workbench.jobs import running, uploads
from workbench.jobs.models import Job
from workbench.jobs.progress import Progress

LARGE = 2_000_000  # Bytes.
LARGE_IF_PACKED = 300_000


def is_large(stream: BinaryIO, size: int) -> bool:
    is_packed = stream.read(2) in (b"PK", b"\x1f\x8b")
    stream.seek(0)
    return size > (LARGE_IF_PACKED if is_packed else LARGE)


@transaction.atomic
def start_import(
    project: Project,
    kind: str,
    name: str,
    stream: BinaryIO,
    *,
    format: str,
    by: str,
    options: dict[str, Any],
    onward: Callable[[Job], str],
) -> Job:
    upload = uploads.keep(project, name, stream)
    arguments = {"upload_id": upload.pk, "kind": kind, "format": format, "options": options}
    job = running.start(project, import_upload, arguments, title=f"Import {upload.name}", by=by)
    job.onward = onward(job)
    job.save(update_fields=["onward"])
    return job


def import_upload(
    progress: Progress, upload_id: int, kind: str, format: str, options: dict[str, Any]
) -> Callable[[], Outcome]:
    """A job. The file is kept until it is in."""
    project, by = progress.project, progress.job.by
    upload, file = uploads.reopened(project, upload_id)
    with file:
        store = read_file(
            project, kind, upload.name, file, format=format, by=by, options=options, report=progress.report
        )

    def store_or_ask() -> Outcome:
        try:
            outcome = store()
        except GradesAtStake as error:
            return Outcome(f"Nothing is imported yet. {error}", ["Continue, to say what becomes of their grades."])
        upload.delete()
        return outcome

    return store_or_ask


def awaits_answer(job: Job) -> bool:
    """It ended by asking whether to keep the grades."""
    kept = job.project.uploads.filter(pk=job.arguments.get("upload_id"))
    return job.state == Job.State.DONE and job.arguments.get("kind") == "pack" and kept.exists()


def answer(job: Job, grades: Grades) -> None:
    job.arguments["options"]["grades"] = grades
    asked = Job.objects.filter(pk=job.pk, state=Job.State.DONE)
    asked.update(arguments=job.arguments, state=Job.State.WAITING, stage="", summary="", notes=[])
