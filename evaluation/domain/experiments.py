"""Recording a controlled test before it starts, and reading its data."""

import hashlib
from collections.abc import Callable
from typing import Any, BinaryIO

from django.db import IntegrityError, transaction
from django.utils import timezone

from evaluation.models import Experiment
from evaluation.reporting.experiments import Tally
from judging.domain.imports.previews import LARGE_IF_PACKED
from judging.domain.outcome import Outcome
from judging.formats import limits
from judging.formats.source import opened
from judging.formats.units import read_units
from workbench.accounts.models import Project
from workbench.errors import Refused
from workbench.jobs import running, uploads
from workbench.jobs.models import Job
from workbench.jobs.progress import Progress
from workbench.wording import some

LONGEST_DAYS = 366
LONGEST_TEXT = 5000
OUTCOMES = {
    "running": "The test is still running, so its effect is not shown.",
    "unsound": "The data has faults, so it shows nothing that can be trusted.",
    "too small": "There are too few units or events to tell.",
    "no clear change": "There is no clear change. The interval says how large one could be.",
    "better": "The treatment did better.",
    "worse": "The treatment did worse.",
}


def record(project: Project, *, by: str, already_begun: bool = False, **design: Any) -> Experiment:
    """`design` gives the fields of an `Experiment`."""
    experiment = Experiment(project=project, by=by, **design)
    if experiment.control.casefold() == experiment.treatment.casefold():
        raise Refused("The two arms need different names.")
    if not 1 <= experiment.treatment_percent <= 99:
        raise Refused("The treatment's share must be from 1 to 99 percent.")
    if not 0 <= (experiment.last_day - experiment.first_day).days < LONGEST_DAYS:
        raise Refused("The last day must be on or after the first, and within a year of it.")
    if experiment.is_late and not already_begun:
        raise Refused(
            f"Its first day, {experiment.first_day}, is past. A test is recorded before it starts; "
            "if it has already begun, say so, and its result will be marked."
        )
    try:
        with transaction.atomic():
            experiment.save()
    except IntegrityError:
        raise Refused(f"There is already a test called '{experiment.name}', and a record never changes.") from None
    return experiment


def find_experiment(project: Project, name: str) -> Experiment:
    if not (found := project.experiments.filter(name=name).first()):
        known = some(project.experiments.values_list("name", flat=True), 10)
        raise Refused(f"There is no controlled test '{name}'." + (known and f" The tests are {known}."))
    return found


def read(
    experiment: Experiment, name: str, stream: BinaryIO, *, by: str, columns: dict[str, str] | None = None
) -> Callable[[], Outcome]:
    """Work a file out, and return the step that stores what it shows."""
    with opened(name, stream) as source:
        source.columns = dict(columns or {})
        rows = read_units(source, experiment.unit)
        result = Tally(experiment, rows).result(is_over=timezone.localdate() >= experiment.last_day)
    result["notes"][:0] = source.notes
    about = {"file_name": name.encode(errors="replace").decode(), "digest": hashlib.sha256(source.data).hexdigest()}

    def store() -> Outcome:
        last = experiment.readings.last()
        if is_new := not last or (last.digest, last.result["outcome"]) != (about["digest"], result["outcome"]):
            experiment.readings.create(by=by, result=result, **about)
        return Outcome(OUTCOMES[result["outcome"]], result["problems"] + result["notes"], changed=is_new)

    return store


def take_in(
    experiment: Experiment,
    name: str,
    stream: Any,
    size: int,
    *,
    by: str,
    onward: str = "",
    columns: dict[str, str] | None = None,
) -> Outcome | Job:
    """Read a small file now, and a large one as a job. `columns` says what its headings mean."""
    if size <= LARGE_IF_PACKED:
        return read(experiment, name, stream, by=by, columns=columns)()
    with transaction.atomic():
        arguments = {
            "experiment_id": experiment.pk,
            "columns": columns,
            "upload_id": uploads.keep(experiment.project, name, stream, limits.FILE_BYTES).pk,
        }
        return running.start(experiment.project, read_as_job, arguments, title=f"Read {name}", by=by, onward=onward)


def read_as_job(
    progress: Progress, experiment_id: int, upload_id: int, columns: dict[str, str] | None = None
) -> Callable[[], Outcome]:
    """The file names its units, so it is kept no longer than it must be."""
    if not (upload := progress.project.uploads.filter(pk=upload_id).first()):
        raise Refused("The file is no longer kept. Upload it again.")
    progress.report("Reading")
    try:
        with uploads.reopened(upload) as file:
            experiment = progress.project.experiments.get(pk=experiment_id)
            store = read(experiment, upload.name, file, by=progress.job.by, columns=columns)
    except Refused:
        upload.delete()
        raise

    def finish() -> Outcome:
        upload.delete()
        return store()

    return finish
