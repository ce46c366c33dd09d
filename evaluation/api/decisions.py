"""Signing decisions, and reading their records."""

import io
from datetime import datetime
from typing import Any, Literal

from django.http import FileResponse, JsonResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Schema

from evaluation import models
from evaluation.api.reports import POLICY_HELP, Outcome, get_comparison
from evaluation.domain.decisions import deciding
from judging.domain.reviewing.queue import expose_all
from judging.domain.reviewing.reviewers import reviewer_of
from workbench.accounts.models import Member, Role
from workbench.api.bodies import Body
from workbench.api.errors import Problem
from workbench.api.operations import Operations
from workbench.api.paging import Page, Paging, page

operations = Operations("Decisions")


class Decision(Schema):
    id: int
    comparison: int = Field(validation_alias="comparison_id")
    choice: models.Decision.Choice
    verdict: Outcome = Field(description="When it was signed.")
    override: bool
    by: str
    reason: str
    pack: int
    policy: int = Field(validation_alias="policy.version")
    headline: str
    difference: float
    fingerprint: str = Field(description="What `workbench verify` prints for its bundle.")
    created_at: datetime


class DecisionToday(Decision):
    verdict_today: Outcome | None = Field(description="Null unless today's data would give another verdict.")

    @staticmethod
    def resolve_verdict_today(decision: models.Decision) -> str | None:
        today = deciding.verdict_today(decision)
        return today["verdict"] if today else None


class NewDecision(Body):
    choice: Literal["ship", "hold"]
    reason: str = Field(min_length=1, max_length=deciding.LONGEST_TEXT)
    retest: str = Field("", max_length=deciding.LONGEST_TEXT, description="For a hold: what to try next.")
    override: bool = Field(False, description="Confirms that the choice may go against the verdict.")
    seen: Outcome | None = Field(None, description="The verdict that you read. If it has changed, nothing is signed.")
    policy: str = Field("", description=POLICY_HELP)


@operations.post("/comparisons/{int:comparison_id}/decisions", Role.LEAD, {201: Decision})
def decide(member: Member, comparison_id: int, new: NewDecision) -> models.Decision:
    """Sign ship or hold.

    Signing reveals the holdout and closes the pool. If the reveal changes the verdict, the reply is 409 and nothing
    is signed.
    """
    given = new.model_dump(exclude={"policy"}, exclude_none=True)
    intent = deciding.Intent(**given, by=member.user.username, policy_version=new.policy)
    try:
        return deciding.sign(get_comparison(member, comparison_id), intent)
    except deciding.NeedsOverride as error:
        raise Problem(409, "needs_override", f"{error} Set override to true to confirm it.") from None
    except deciding.VerdictChanged as error:
        raise Problem(409, "verdict_changed", error) from None


@operations.get("/decisions", Role.LEAD, Page[Decision])
def list_decisions(member: Member, paging: Query[Paging]) -> Any:
    """List the decisions."""
    return page(member.project.decisions.select_related("policy"), paging)


@operations.get("/decisions/{int:decision_id}", Role.LEAD, DecisionToday)
def get_decision(member: Member, decision_id: int) -> models.Decision:
    """Read a decision."""
    return get_object_or_404(member.project.decisions, pk=decision_id)


@operations.get("/decisions/{int:decision_id}/record", Role.LEAD, dict[str, Any])
def get_record(member: Member, decision_id: int) -> JsonResponse:
    """Read a decision's whole record.

    It holds other people's grades, so you are no longer offered the graded items to review.
    """
    return JsonResponse(deciding.export_record(_with_grades(member, decision_id)))


@operations.get("/decisions/{int:decision_id}/bundle", Role.LEAD, None, media="application/zip")
def download_bundle(member: Member, decision_id: int) -> FileResponse:
    """Download a decision's bundle, for `workbench verify`.

    It holds other people's grades, so you are no longer offered the graded items to review.
    """
    bundle = io.BytesIO(deciding.export_bundle(_with_grades(member, decision_id)))
    return FileResponse(bundle, as_attachment=True, filename=f"{member.project.slug}-decision-{decision_id}.zip")


def _with_grades(member: Member, decision_id: int) -> models.Decision:
    decision = get_decision(member, decision_id)
    expose_all(reviewer_of(member), suggestions=False)
    return decision
