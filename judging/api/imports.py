"""Files in and out."""

import json
from typing import Any, Literal

from django.http import FileResponse
from ninja import Field, File, Form, Query, Schema, Status, UploadedFile

from judging.domain.exports import exporting
from judging.domain.imports.api_uploads import take_in
from judging.domain.imports.importing import FORMATS
from judging.domain.outcome import Outcome
from judging.domain.reviewing.reviewers import reviewer_of
from judging.domain.tasks.packs import Grades, GradesAtStake
from workbench.accounts.models import Member, Role
from workbench.api.errors import Problem
from workbench.api.jobs import Job
from workbench.api.operations import Operations

TITLE = "Imports and exports"
operations = Operations(TITLE)
LONGEST_OPTION = 1000
GRADES_HELP = "For graded tasks whose conditions change: `keep` the grades, or `regrade` to let them go stale."
DRY_RUN_HELP = "Say what would happen, and store nothing."
SNAPSHOT_HELP = "Its name, or `latest`. Needed when there are several."
MISSING_HELP = "Queries that are left out had no results. Otherwise they make the run incomplete."


class Done(Schema):
    summary: str
    notes: list[str]
    changed: bool = Field(description="False if the project already said this.")


IMPORTED = {200: Done, 202: Job}


def text_option(description: str) -> Any:
    return Field("", max_length=LONGEST_OPTION, description=description)


class Options(Schema):
    dry_run: bool = Field(False, description=DRY_RUN_HELP)
    format: str = text_option("Found by content, if left out.")
    columns: str = Field("", description='Headings that are not known, as JSON: `{"Search term": "query"}`.')


class CorpusOptions(Options):
    name: str = text_option("The snapshot's name. Today's date, if left out.")
    selector: str = text_option("A CSS selector for the pages' main content.")
    base_url: str = text_option("Put before each path, for live links.")


class PackOptions(Options):
    grades: Grades | None = Field(None, description=GRADES_HELP)
    replace: bool = Field(False, description="Retire the tasks that the file leaves out.")


class RunOptions(Options):
    name: str = Field(description="Using a name again makes a new version.")
    snapshot: str = text_option(SNAPSHOT_HELP)
    missing_is_empty: bool = Field(False, description=MISSING_HELP)
    pick: str = text_option("Which results, if the file holds several sets.")


class JudgmentOptions(Options):
    reviewer: str = text_option("For rows that name none.")
    model: str = text_option("Store the grades as this model's suggestions.")
    final: bool = Field(False, description="Store the grades as rulings.")
    mapping: str = text_option("For another scale, such as `100=2,10=1,1=0`.")
    snapshot: str = text_option("The one that was graded. The latest, if left out.")


def grades_at_stake(error: GradesAtStake) -> Problem:
    return Problem(409, "grades_at_stake", f"{error} Send it again with grades set to 'keep' or 'regrade'.")


def imported(member: Member, kind: str, name: str, stream: Any, *, dry: bool, **choices: Any) -> Status:
    try:
        result = take_in(member.project, kind, name, stream, by=member.user.username, dry=dry, **choices)
    except GradesAtStake as error:
        raise grades_at_stake(error) from None
    return Status(200 if isinstance(result, Outcome) else 202, result)


def upload(member: Member, kind: str, file: UploadedFile, given: Options, **more: Any) -> Status:
    if given.format and given.format not in FORMATS[kind]:
        raise Problem(422, "invalid", f"format: choose from {', '.join(FORMATS[kind])}.")
    options = given.model_dump(exclude=set(Options.model_fields)) | more
    choices = {"format": given.format, "columns": _columns(given.columns), "options": options}
    return imported(member, kind, file.name or kind, file, dry=given.dry_run, **choices)


def _columns(text: str) -> dict[str, str]:
    try:
        columns = json.loads(text or "{}")
        if all(each.isprintable() for pair in columns.items() for each in pair):
            return columns
    except (ValueError, AttributeError, RecursionError):
        pass
    raise Problem(422, "invalid", 'columns: give a JSON object of headings, such as {"Search term": "query"}.')


@operations.post("/imports/corpus", Role.LEAD, IMPORTED)
def import_corpus(member: Member, file: File[UploadedFile], options: Form[CorpusOptions]) -> Status:
    """Freeze a corpus as a snapshot.

    Any import is stored whole or not at all. A large file is imported by a job, and the reply is then 202.
    """
    return upload(member, "corpus", file, options)


@operations.post("/imports/pack", Role.LEAD, IMPORTED)
def import_pack(member: Member, file: File[UploadedFile], options: Form[PackOptions]) -> Status:
    """Add and update tasks from a file."""
    return upload(member, "pack", file, options)


@operations.post("/imports/run", Role.LEAD, IMPORTED)
def import_run(member: Member, file: File[UploadedFile], options: Form[RunOptions]) -> Status:
    """Store a ranker's results from a file."""
    return upload(member, "run", file, options)


@operations.post("/imports/judgments", Role.LEAD, IMPORTED)
def import_judgments(member: Member, file: File[UploadedFile], options: Form[JudgmentOptions]) -> Status:
    """Store grades that were given elsewhere."""
    return upload(member, "judgments", file, options)


What: Any = Literal[tuple(dict.fromkeys(what for what, _ in exporting.EXPORTS))]


FileFormat: Any = Literal[tuple(exporting.FORMATS)]


class Order(Schema):
    format: FileFormat = "csv"
    name: str = text_option("For `run`: which one.")
    snapshot: str = text_option("For `corpus`: which one, if not the newest.")
    index: str = text_option("For `rre` and `rank_eval`: the search server's index.")
    reviewer: str = text_option("For `sheet`: who will fill it in.")
    limit: int | None = Field(None, ge=1, le=10**9, description="For `sheet`: how many items at most.")


@operations.get("/exports/{what}", Role.LEAD, None, media="*/*")
def export(member: Member, what: What, order: Query[Order]) -> FileResponse:
    """Download the project's data.

    The `Workbench-Notes` header, a JSON list, says what was left out. Once you have other people's grades, or a
    model's, you are no longer offered those items to review.
    """
    notes: list[str] = []
    file = exporting.export(member.project, what, **order.model_dump(), notes=notes)
    exporting.note_seen(reviewer_of(member), what)
    return FileResponse(
        file,
        as_attachment=True,
        filename=exporting.file_name(member.project, what, order.format),
        content_type=exporting.FORMATS[order.format].media_type,
        headers={"Workbench-Notes": json.dumps(notes)},
    )
