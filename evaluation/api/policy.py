"""The release policy."""

from dataclasses import fields
from datetime import datetime
from typing import Any

from ninja import Field, Query, Schema
from pydantic import create_model

from evaluation.domain.policies import current_rules, set_policy
from evaluation.scoring.rules import CHOICES, Rules
from judging.api.imports import Done
from judging.domain.dry_runs import perform
from judging.domain.outcome import Outcome
from workbench.accounts.models import Member, Role
from workbench.api.bodies import Body
from workbench.api.operations import Operations
from workbench.api.paging import Page, Paging, page

operations = Operations("Policy")
_keys: dict[str, Any] = {
    key.name: (key.type, Field(key.default, description=" or ".join(f"`{each}`" for each in CHOICES.get(key.name, ()))))
    for key in fields(Rules)
}
Settings: Any = create_model("PolicySettings", __base__=Body, **_keys)


class Policy(Schema):
    version: int
    settings: Settings
    by: str
    created_at: datetime


@operations.get("/policy", Role.LEAD, Settings)
def get_policy(member: Member) -> dict[str, Any]:
    """Read the policy that a new comparison would take."""
    return current_rules(member.project).as_dict()


@operations.put("/policy", Role.LEAD, Done)
def put_policy(member: Member, settings: Settings, dry_run: bool = False) -> Outcome:
    """Write the policy's next version.

    A key that is left out takes its default. Comparisons that have begun keep the version that they began under.
    """
    given = settings.model_dump(exclude_unset=True)
    return perform(lambda: set_policy(member.project, given, member.user.username), dry=dry_run)


@operations.get("/policies", Role.LEAD, Page[Policy])
def list_policies(member: Member, paging: Query[Paging]) -> Any:
    """List the policy's versions."""
    return page(member.project.policies.all(), paging, by="version")
