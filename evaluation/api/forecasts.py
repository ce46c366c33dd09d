"""The order of judging, and what is known before it is done. The forecast itself is in the report."""

from typing import Any

from ninja import Field, Query, Schema

from evaluation.api.reports import POLICY_HELP, get_comparison
from evaluation.domain import comparing
from evaluation.domain.forecasts import forecasting, planning
from judging.api.imports import Done
from judging.domain.outcome import Outcome
from workbench.accounts.models import Member, Role
from workbench.api.operations import Operations
from workbench.api.paging import MOST, USUAL

operations = Operations("Forecasts")


class Head(Schema):
    limit: int = Field(USUAL, ge=1, le=MOST, description="The order changes with every grade, so it has no next page.")


class Queued(Schema):
    key: str
    task: str
    doc: str
    anchor: str
    state: str
    batch: int


class Queue(Schema):
    open: int
    results: list[Queued]


class Under(Schema):
    policy: str = Field("", description=POLICY_HELP)


class Point(Schema):
    graded: int
    bounds: list[float] = Field(description="The worst and best change in the headline.")
    likely: list[float] | None = Field(description="The forecast's 5th, 50th and 95th percentile.")


class Narrowing(Schema):
    headline: str
    tolerance: float
    items: int
    points: list[Point]


@operations.get("/priorities", Role.LEAD, Queue)
def list_priorities(member: Member, head: Query[Head]) -> dict[str, Any]:
    """List the open items, most useful first."""
    planned = planning.plan(member.project)
    return {"open": len(planned), "results": planning.listed(planned[: head.limit])}


@operations.get("/comparisons/{int:comparison_id}/narrowing", Role.LEAD, Narrowing)
def get_narrowing(member: Member, comparison_id: int, under: Query[Under]) -> dict[str, Any]:
    """Read how the range of the headline's change narrowed as the grades came in."""
    return comparing.narrowing_of(get_comparison(member, comparison_id), under.policy)


@operations.post("/comparisons/{int:comparison_id}/stop", Role.LEAD, Done)
def stop_judging(member: Member, comparison_id: int) -> Outcome:
    """Stop judging the candidate.

    Its grades stay, and opening the comparison's pool takes it up again.
    """
    comparison = get_comparison(member, comparison_id)
    return forecasting.stop_judging(member.project, comparison.baseline, comparison.candidate)
