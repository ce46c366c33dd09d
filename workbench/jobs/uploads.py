"""Keeping an uploaded file until it has been imported."""

from datetime import timedelta
from tempfile import TemporaryFile
from typing import Any, BinaryIO

from django.db import transaction
from django.utils import timezone

from workbench.accounts.models import Project
from workbench.errors import Refused
from workbench.jobs.models import Job, Step, Upload
from workbench.text import storable

CHUNK = 4_000_000
KEPT_FOR = timedelta(days=7)
LOGS_KEPT_FOR = timedelta(hours=1)  # A log may name people, and a file of unknown kind may be a log.


@transaction.atomic
def keep(project: Project, name: str, stream: BinaryIO, most_bytes: int, **details: Any) -> Upload:
    upload = project.uploads.create(name=storable(name), size=0, details=details)
    while data := stream.read(CHUNK):
        upload.chunks.create(data=data)
        upload.size += len(data)
        if upload.size > most_bytes:
            raise Refused(f"The file is larger than the limit of {most_bytes / 1e9:g} GB.")
    upload.save()
    return upload


def reopened(upload: Upload) -> BinaryIO:
    file = TemporaryFile()  # noqa: SIM115
    file.writelines(upload.chunks.order_by("id").values_list("data", flat=True).iterator(1))
    file.seek(0)
    return file


def tidy() -> None:
    """Forget files that nobody imported, and the steps of jobs that nobody retried."""
    before = timezone.now() - KEPT_FOR
    old_steps = Step.objects.filter(job__in=Job.objects.filter(created_at__lt=before).exclude(state__in=Job.UNFINISHED))
    logs = Upload.objects.filter(details__choices__kind__in=["log", ""], created_at__lt=timezone.now() - LOGS_KEPT_FOR)
    reading = Job.objects.filter(state__in=Job.UNFINISHED, arguments__has_key="upload_id")
    idle_logs = logs.exclude(pk__in=[each["upload_id"] for each in reading.values_list("arguments", flat=True)])
    for rows in (Upload.objects.filter(created_at__lt=before), idle_logs, old_steps):
        if rows.exists():  # Even deleting nothing would wait for SQLite's write lock.
            rows.delete()
