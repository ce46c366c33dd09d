"""An uploaded file between its preview and its import. A large one does both as jobs.

An upload's `details` hold the `choices` made for it, and what the last preview `found`.
"""

from collections.abc import Callable
from os import SEEK_END
from pathlib import PurePath
from typing import Any, BinaryIO

from judging.domain.dry_runs import dry_run
from judging.domain.imports.grade_values import OffScale
from judging.domain.imports.importing import read_file
from judging.domain.outcome import Outcome
from judging.domain.tasks.packs import GradesAtStake
from judging.formats import limits, readers
from judging.formats.logs import reading, streaming
from judging.formats.parts import SeveralRuns
from judging.formats.source import opened
from workbench.accounts.models import Project
from workbench.bar import Report, silent
from workbench.errors import BadFile, Refused, naming
from workbench.jobs import uploads
from workbench.jobs.models import Upload
from workbench.jobs.progress import Progress

LARGE = 2_000_000  # Bytes.
LARGE_IF_PACKED = 300_000
MOST_COLUMNS, MOST_VALUES, LONGEST_CELL = 60, 30, 120
NEED_NO_PREVIEW = ("name", "grades")  # A label, and the answer to a question that the preview asked.


def is_large(stream: BinaryIO) -> bool:
    """Whether reading the file takes a job. It is left at its start."""
    is_packed, size = stream.read(2) in (b"PK", b"\x1f\x8b"), stream.seek(0, SEEK_END)
    stream.seek(0)
    return size > (LARGE_IF_PACKED if is_packed else LARGE)


def begin(project: Project, name: str, stream: BinaryIO, kind: str = "") -> Upload:
    """Keep a file. With no kind, its content decides."""
    choices = {"kind": kind, "format": "", "columns": {}, "options": {}}
    return uploads.keep(project, name, stream, limits.FILE_BYTES, choices=choices, is_large=is_large(stream))


def choose(upload: Upload, *, kind: str, format: str, columns: dict[str, str], options: dict[str, Any]) -> bool:
    """Keep the choices, and say whether the last preview still shows what they would do."""
    before = upload.details["choices"]
    upload.details["choices"] = {"kind": kind, "format": format, "columns": columns, "options": options}
    upload.save()
    return _reading(before) == _reading(upload.details["choices"])


def _reading(choices: dict[str, Any]) -> dict[str, Any]:
    options = {name: value for name, value in choices["options"].items() if value and name not in NEED_NO_PREVIEW}
    return choices | {"options": options}


def run_name(upload: Upload) -> str:
    return PurePath(upload.name.removesuffix(".gz").removesuffix(".zip")).stem[:200]


def attempt(upload: Upload, *, commit: bool, by: str, report: Report = silent) -> Callable[[], Outcome | None]:
    """Read the file, and return the step that imports it or previews that. It gives None unless the file went in."""
    choices, found = upload.details["choices"], upload.details.get("found", {})
    # What was asked about stays on the page once it is answered.
    found = {name: found[name] for name in ("table", "values", "runs", "asks_about_grades") if name in found}
    store: Callable[[], Outcome] | None = None
    try:
        store = _read(upload, choices, found, by, report, commit=commit)
    except Refused as error:
        _note(error, found)

    def finish() -> Outcome | None:
        try:
            if store and commit:
                outcome = store()
                upload.delete()
                return outcome
            if store:
                found.update(vars(dry_run(store)))
        except Refused as error:
            _note(error, found)
        Upload.objects.filter(pk=upload.pk).update(details=upload.details | {"found": found})
        return None

    return finish


def _note(error: Refused, found: dict[str, Any]) -> None:
    """Keep the problem, and what the page must offer so that it can be answered."""
    found["problem"] = str(error)
    if isinstance(error, OffScale):
        found["values"] = error.written.most_common() if len(error.written) <= MOST_VALUES else []
    elif isinstance(error, SeveralRuns):
        found["runs"] = list(error.names)
    elif isinstance(error, GradesAtStake):
        found["asks_about_grades"] = True


def _read(
    upload: Upload, choices: dict[str, Any], found: dict[str, Any], by: str, report: Report, *, commit: bool
) -> Callable[[], Outcome]:
    with uploads.reopened(upload) as file:
        if choices["kind"] in ("", "log") and _look_at_log(upload.name, file, choices, found):
            choices["kind"] = "log"
        elif "table" not in found or found["table"].get("is_masked"):
            file.seek(0)
            _look_at(upload.name, file, choices, found)
        file.seek(0)
        if not choices["kind"]:
            raise BadFile(
                "its columns do not say what it holds. Choose that, and say what each column is.", name=upload.name
            )
        options: dict[str, Any] = {"name": run_name(upload)} if choices["kind"] == "run" else {}
        options |= {name: value for name, value in choices["options"].items() if value}
        if choices["kind"] == "log":  # Storing it and taking that back would hold up other writers for nothing.
            options["dry"] = not commit
        about = {name: choices[name] for name in ("format", "columns")}
        return read_file(
            upload.project, choices["kind"], upload.name, file, by=by, options=options, report=report, **about
        )


def _look_at_log(name: str, file: BinaryIO, choices: dict[str, Any], found: dict[str, Any]) -> bool:
    """Whether it is a log. Only its start is read, and what is kept of that names nobody."""
    is_said = choices["kind"] == "log"
    if is_said:
        found["table"] = {"header": [], "rows": [], "is_masked": True}
    try:
        with naming(name):
            source = streaming.start_of(name, file)
            if not (is_said or reading.is_log(source)):
                return False
            source.columns = choices["columns"]
            table = _cut(*reading.peek(source)) | {"format": choices["format"] or reading.format_of(source)}
    except BadFile:  # Reading it says what is wrong.
        return is_said
    found["table"] = table | {"is_masked": True}
    return True


def _cut(header: list[str], rows: list[list[str]]) -> dict[str, Any]:
    cut = [[str(cell)[:LONGEST_CELL] for cell in row[:MOST_COLUMNS]] for row in rows[:5]]
    return {"header": header[:MOST_COLUMNS], "rows": cut}


def _look_at(name: str, file: BinaryIO, choices: dict[str, Any], found: dict[str, Any]) -> None:
    with opened(name, file) as source:
        header, rows = readers.peek(source) or ([], [])
        found["table"] = _cut(header, rows)
        try:
            kind, format = readers.identify(source)
        except BadFile:
            if not (header or choices["kind"]):
                raise
        else:
            choices["kind"] = choices["kind"] or kind
            found["table"]["format"] = format if kind == choices["kind"] else ""


def attempt_as_job(progress: Progress, upload_id: int, commit: bool) -> Callable[[], Outcome]:
    """With nothing to say, the job's page goes straight on to the preview."""
    if not (upload := progress.project.uploads.filter(pk=upload_id).first()):
        raise Refused("The file is no longer kept. Upload it again.")
    finish = attempt(upload, commit=commit, by=progress.job.by, report=progress.report)
    return lambda: finish() or Outcome("")
