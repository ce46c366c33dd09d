"""Comparisons, their reports and the gate. A sealed holdout is in none of them, but for its counts."""

from datetime import datetime
from typing import Any, Literal

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Schema
from pydantic import ConfigDict

from evaluation import models
from evaluation.domain import comparing, holdout
from evaluation.domain.policies import check_version
from evaluation.domain.report_files import export_report
from evaluation.reporting.exports import FORMATS
from evaluation.scoring.measures import MOST_MEASURES
from judging.domain.results.runs import find_run
from workbench.accounts.models import Member, Role
from workbench.api.bodies import Body
from workbench.api.operations import Operations
from workbench.api.paging import Page, Paging, page

operations = Operations("Reports")
POLICY_HELP = "A later version than the comparison began under: its number, or `latest`."
Outcome = Literal["ship", "hold", "review"]
FileFormat: Any = Literal[tuple(FORMATS)]


class Comparison(Schema):
    id: int
    baseline: str = Field(validation_alias="baseline.reference")
    candidate: str = Field(validation_alias="candidate.reference")
    policy: int = Field(validation_alias="policy.version", description="The version that it began under.")
    pool: int = Field(validation_alias="pool_id")
    created_at: datetime


class Pair(Body):
    baseline: str = Field(description="A run's name, or `name@version`.")
    candidate: str


class Gated(Pair):
    policy: str = Field("", description=POLICY_HELP)


class Reason(Schema):
    rule: str
    task: str | None
    message: str


class Findings(Schema):
    verdict: Outcome
    summary: str
    reasons: list[Reason] = Field(description="Only what decides the verdict.")
    measures: dict[str, dict[str, Any]] = Field(description="For each: both scores, `difference`, `interval` and `p`.")
    open: dict[str, int] = Field(description="Open items in the two windows, by state.")
    holdout: dict[str, int] = Field(
        description="How many tasks are `sealed`, and their `open` items and `missing` lists."
    )
    notes: list[str]


class Verdict(Findings):
    comparison: int


class Report(Findings):
    model_config = ConfigDict(extra="allow")


class Asked(Schema):
    measure: list[str] = Field([], max_length=MOST_MEASURES, description="One more, such as `RR@10`. May be repeated.")
    policy: str = Field("", description=POLICY_HELP)


class Reveal(Schema):
    by: str
    created_at: datetime
    tasks: int

    @staticmethod
    def resolve_tasks(reveal: models.Reveal) -> int:
        return reveal.tasks.count()


class Revealed(Schema):
    tasks: int


@operations.post("/gate", Role.LEAD, Verdict, afresh=True, while_archived=True)
def gate(member: Member, gated: Gated) -> dict[str, Any]:
    """Ask whether a run may ship.

    This begins the comparison if it is new. The status is 200 whatever the verdict, so read `verdict`.
    """
    check_version(member.project, gated.policy)
    comparison = begin_comparison(member, gated)
    return comparing.recent_report(comparison, (), gated.policy) | {"comparison": comparison.pk}


@operations.get("/comparisons", Role.LEAD, Page[Comparison])
def list_comparisons(member: Member, paging: Query[Paging]) -> Any:
    """List the comparisons."""
    return page(member.project.comparisons.select_related("baseline", "candidate", "policy"), paging)


@operations.post("/comparisons", Role.LEAD, Comparison)
def begin_comparison(member: Member, pair: Pair) -> models.Comparison:
    """Begin a comparison, or find the one that has begun.

    A new one takes today's policy, and pools its two windows.
    """
    project = member.project
    comparison = comparing.begin(project, find_run(project, pair.baseline), find_run(project, pair.candidate))
    return get_comparison(member, comparison.pk)


@operations.get("/comparisons/{int:comparison_id}", Role.LEAD, Comparison)
def get_comparison(member: Member, comparison_id: int) -> models.Comparison:
    """Read a comparison."""
    return get_object_or_404(member.project.comparisons.select_related("project"), pk=comparison_id)


@operations.get("/comparisons/{int:comparison_id}/report", Role.LEAD, Report)
def get_report(member: Member, comparison_id: int, asked: Query[Asked]) -> JsonResponse:
    """Read the whole report.

    It is what `workbench report --json` prints: the keys below, and a row for each task, group and rule.
    """
    return JsonResponse(comparing.recent_report(get_comparison(member, comparison_id), asked.measure, asked.policy))


@operations.get("/comparisons/{int:comparison_id}/report/{report_format}", Role.LEAD, None, media="*/*")
def download_report(member: Member, comparison_id: int, report_format: FileFormat, asked: Query[Asked]) -> Any:
    """Download the report as text, Markdown, CSV or JSON."""
    comparison = get_comparison(member, comparison_id)
    text = export_report(comparison, comparing.recent_report(comparison, asked.measure, asked.policy), report_format)
    return HttpResponse(text, f"{FORMATS[report_format].media_type}; charset=utf-8")


@operations.get("/comparisons/{int:comparison_id}/reveals", Role.LEAD, Page[Reveal])
def list_reveals(member: Member, comparison_id: int, paging: Query[Paging]) -> Any:
    """List who revealed the holdout for a comparison, and when."""
    return page(get_comparison(member, comparison_id).reveals.all(), paging)


@operations.post("/comparisons/{int:comparison_id}/reveals", Role.LEAD, Revealed)
def reveal(member: Member, comparison_id: int) -> dict[str, int]:
    """Reveal the holdout for a comparison.

    This is logged, and cannot be taken back.
    """
    return {"tasks": holdout.reveal(get_comparison(member, comparison_id), member.user.username)}
