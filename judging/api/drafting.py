"""From the logs to tasks."""

from datetime import datetime
from typing import Annotated, Any

from django.shortcuts import get_object_or_404
from ninja import Field, Query, Schema

from judging.api.imports import DRY_RUN_HELP, Done
from judging.domain.reviewing.shared_tasks import shared_tasks
from judging.domain.tasks import drafting, holdouts, sampling
from judging.domain.tasks.logged_queries import owners, search_logged
from judging.formats.limits import CHARACTERS
from workbench.accounts.models import Member, Role
from workbench.api.bodies import Body
from workbench.api.operations import Operations
from workbench.api.paging import MOST, USUAL, Page, Paging, page

operations = Operations("Drafting")
QueryText = Annotated[str, Field(min_length=1, max_length=CHARACTERS["query"])]


def _size(description: str) -> Any:
    return Field(0, ge=0, le=drafting.LARGEST_GROUP, description=description)


class DraftOrder(Body):
    head: int = _size("How many of the most searched queries the group is to hold in all.")
    tail: int = _size("Likewise, for a random sample of the rest.")
    zero_result: int = _size("Likewise, for the queries that most often found nothing.")
    holdout: int = _size("How many of all the tasks are to be sealed.")
    seed: int = Field(holdouts.SEED, ge=0, le=holdouts.LARGEST_SEED)
    high_stakes: dict[QueryText, str] = Field({}, description="Rare queries, each with its acceptance condition.")
    critical: bool = Field(True, description="Whether the high-stakes tasks are.")
    variants: dict[QueryText, list[QueryText]] = Field({}, description="The spellings to merge into a query's task.")
    merge: bool = Field(False, description="Also merge all that differ only in case, accents or spacing.")
    dry_run: bool = Field(False, description=f"{DRY_RUN_HELP} It also proposes `variants`.")


class ProposedSpelling(Schema):
    text: str
    searches: float
    difference: str
    merged: bool


class DraftedTask(Schema):
    queries: list[str]
    groups: list[str]
    volume: float
    critical: bool
    holdout: bool
    proposals: list[ProposedSpelling]


class Drafted(Done):
    tasks: list[DraftedTask]


class SamplingRecord(Schema):
    id: int
    kind: str = Field(description="The group, or `holdout`.")
    method: str = Field(validation_alias="get_kind_display")
    pack: int = Field(validation_alias="pack.number")
    drawn: int
    population: int | None = Field(description="Distinct queries or, for the holdout, tasks. Null if a person chose.")
    population_share: float | None = Field(description="The population's share of the logged searches.")
    share: float | None = Field(description="The drawn tasks' own share.")
    seed: int | None
    logs: list[str]
    by: str
    created_at: datetime


class LoggedSpelling(Schema):
    id: int
    query: str
    searches: float
    empty: float = Field(description="Searches that found nothing.")
    task: str | None = Field(description="The case ID of the task that has it.")


class LogSearch(Schema):
    q: str = Field("", max_length=500, description="Words that the query must hold.")
    free: bool = Field(False, description="Only queries that no task has.")
    empty: bool = Field(False, description="Only queries that found nothing, the most often first.")
    limit: int = Field(USUAL, ge=1, le=MOST)


class Picked(Done):
    task: str


@operations.post("/samples", Role.EDITOR, Drafted)
def sample_log(member: Member, order: DraftOrder) -> Any:
    """Add tasks from the query logs, or draw a holdout.

    This makes one new pack. The same order again adds nothing.
    """
    wanted = drafting.Order(**order.model_dump(exclude={"dry_run"}))
    sampled = sampling.sample_log(member.project, wanted, by=member.user.username, dry=order.dry_run)
    draft = sampled.draft
    proposals = sampled.drafter.proposals(draft) if order.dry_run else [[] for _ in draft.tasks]
    tasks = [vars(task) | {"proposals": offered} for task, offered in zip(draft.tasks, proposals, strict=True)]
    return vars(sampled.outcome) | {"tasks": tasks}


@operations.get("/samples", Role.EDITOR, Page[SamplingRecord])
def list_samples(member: Member, paging: Query[Paging]) -> Any:
    """List the sampling records."""
    return page(member.project.samples.select_related("pack"), paging)


@operations.get("/logged-queries", Role.EDITOR, list[LoggedSpelling])
def search_logged_queries(member: Member, search: Query[LogSearch]) -> Any:
    """Find logged queries, the most searched first."""
    owned = owners(shared_tasks(member.project))
    rows = search_logged(member.project, search.q, without=owned if search.free else (), empty=search.empty)
    return [
        vars(row) | {"query": row.text, "task": owned[row.folded].case_id if row.folded in owned else None}
        for row in rows[: search.limit]
    ]


class Pick(Body):
    id: int = Field(ge=1, lt=2**63, description="The logged query's.")


@operations.post("/logged-queries/pick", Role.EDITOR, Picked)
def pick_logged_query(member: Member, pick: Pick) -> Any:
    """Make a task of a logged query, or name the task that has it."""
    logged = get_object_or_404(member.project.logged_queries, pk=pick.id)
    task, outcome = sampling.pick(logged, by=member.user.username)
    return vars(outcome) | {"task": task.case_id}
