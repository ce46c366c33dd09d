"""Runs, and the rankers that they are captured from."""

import io
import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any, Self

from django.shortcuts import get_object_or_404
from ninja import Field, Query, Schema, Status
from pydantic import model_validator
from typing_extensions import TypedDict

from judging import models
from judging.api.imports import DRY_RUN_HELP, IMPORTED, MISSING_HELP, SNAPSHOT_HELP, imported
from judging.connectors.rankers import ENGINES
from judging.domain import connections
from judging.domain.captures import capturing, rankers
from judging.domain.content.lists import matching, requests_of
from judging.domain.results.runs import listed_runs
from judging.formats.records import Hit
from workbench.accounts.models import Member, Role
from workbench.api.bodies import Body
from workbench.api.errors import Problem
from workbench.api.jobs import Job
from workbench.api.operations import Operations
from workbench.api.paging import Page, Paging, page
from workbench.jobs import running

operations = Operations("Runs")
MOST_RANKERS = 20


class Run(Schema):
    id: int
    name: str
    version: int
    reference: str = Field(description="`name@version`. Wherever a run is named, a bare name means its newest.")
    snapshot: str | None = Field(None, validation_alias="snapshot.name")
    settings: dict[str, Any]
    created_at: datetime


class Result(TypedDict, total=False):  # A model for each would take several times the memory.
    doc: str
    url: str
    anchor: str
    title: str
    snippet: str


class RankedList(Body):
    query: str = ""
    task: str = Field("", description="The case ID. Needed when tasks share the query's text.")
    results: list[Result] = Field(description="Best first, each with a `doc` or a `url`. Empty for no results.")

    @model_validator(mode="after")
    def is_complete(self) -> Self:
        if not (self.query or self.task):
            raise ValueError("A list needs its query or its task")
        if not all(result.get("doc") or result.get("url") for result in self.results):
            raise ValueError("Each result needs a doc or a url")
        return self

    def rows(self) -> Iterator[dict[str, Any]]:
        for rank, result in enumerate(self.results or [Result()], 1):
            yield {"query": self.query, "task": self.task, "rank": rank, "doc": "", **result}


class NewRun(Body):
    name: str = Field(description="Using a name again makes a new version.")
    lists: list[RankedList] = Field(min_length=1)
    snapshot: str = Field("", description=SNAPSHOT_HELP)
    settings: dict[str, Any] = Field({}, description="The ranker's, to show in reports.")
    missing_is_empty: bool = Field(False, description=MISSING_HELP)
    dry_run: bool = Field(False, description=DRY_RUN_HELP)


class Answered(Schema):
    query: str
    results: list[dict[str, str]] | None = Field(description="As they came, best first. Null if the run has no list.")


class TaskLists(Schema):
    task: str
    queries: list[Answered]


class ListsPaging(Paging):
    limit: int = Field(20, ge=1, le=50, description="How many tasks at most.")


class Ranker(Schema):
    id: int
    name: str
    engine: str = Field(validation_alias="kind")
    settings: dict[str, Any]
    depth: int


class NewRanker(Body):
    name: str = Field(description="Using a name again changes that ranker.")
    engine: str = Field(examples=["sqlite-fts5"])
    settings: dict[str, Any] = Field({}, description="The engine's, as in a ranker file.")
    secret: str | None = Field(None, description="The engine's credential. It is never sent back.")


class Capture(Body):
    rankers: list[str] = Field(min_length=1, max_length=MOST_RANKERS, description="Their names.")
    name: str = Field("", description="With one ranker: the run's name, if not the ranker's.")
    snapshot: str = Field("", description="The latest, if left out.")
    freeze: bool = Field(False, description="Make a snapshot of what the engine returns.")


@operations.get("/runs", Role.LEAD, Page[Run])
def list_runs(member: Member, paging: Query[Paging]) -> Any:
    """List the runs."""
    return page(listed_runs(member.project), paging)


@operations.post("/runs", Role.LEAD, IMPORTED)
def add_run(member: Member, run: NewRun) -> Status:
    """Store a ranker's results from JSON.

    They are checked as a file is. In an error, line N is the Nth result, counting through all the lists.
    """
    file = io.BytesIO()
    file.writelines(f"{json.dumps(row)}\n".encode() for ranked in run.lists for row in ranked.rows())
    file.seek(0)
    options = run.model_dump(exclude={"lists", "dry_run"})
    return imported(member, "run", "JSON", file, dry=run.dry_run, format="jsonl", options=options)


@operations.get("/runs/{int:run_id}", Role.LEAD, Run)
def get_run(member: Member, run_id: int) -> models.Run:
    """Read a run's snapshot and settings."""
    return get_object_or_404(member.project.runs, pk=run_id)


@operations.get("/runs/{int:run_id}/lists", Role.LEAD, Page[TaskLists])
def list_results(member: Member, run_id: int, paging: Query[ListsPaging]) -> Any:
    """List a run's results for the current pack.

    Holdout tasks are left out, since a reveal is for one comparison only.
    """
    run, found = get_run(member, run_id), page(member.project.tasks.filter(retired=False, holdout=False), paging)
    lists = iter(matching(run, requests_of(found["results"]), "raw__hits"))
    tasks = [
        {"task": task.case_id, "queries": [_answered(query, next(lists)) for query in task.queries]}
        for task in found["results"]
    ]
    return found | {"results": tasks}


def _answered(query: str, hits: list[list[str]] | None) -> dict[str, Any]:
    return {"query": query, "results": hits and [Hit(*hit)._asdict() for hit in hits]}


@operations.get("/rankers", Role.LEAD, Page[Ranker])
def list_rankers(member: Member, paging: Query[Paging]) -> Any:
    """List the saved rankers."""
    return page(member.project.rankers.all(), paging)


@operations.post("/rankers", Role.LEAD, Ranker)
def save_ranker(member: Member, new: NewRanker) -> models.Ranker:
    """Save a ranker.

    Like one saved on its page, it cannot run Python or call a private address that the operator has not allowed.
    """
    project, engine = member.project, connections.kind_named(ENGINES, new.engine, "engine")
    ranker = project.rankers.filter(name=new.name).first() or models.Ranker(project=project, name=new.name)
    connections.save(ranker, engine, engine.checked(new.settings), new.secret)
    return ranker


@operations.post("/captures", Role.LEAD, {202: Job})
def start_capture(member: Member, capture: Capture) -> Any:
    """Capture runs from saved rankers, as a job."""
    project, names = member.project, list(dict.fromkeys(capture.rankers))
    if capture.name and len(names) > 1:
        raise Problem(422, "invalid", "name: one name cannot serve several rankers. Capture them one at a time.")
    wanted = [capturing.Wanted(rankers.find_ranker(project, name).pk, capture.name or name) for name in names]
    arguments = capturing.plan(project, wanted, snapshot=capture.snapshot, freeze=capture.freeze)
    title = capturing.title_of(wanted)
    return running.start(project, capturing.capture, arguments, title=title, by=member.user.username)
