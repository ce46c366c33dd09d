"""The files that went in, and taking one back out."""

from datetime import datetime
from typing import Any

from django.shortcuts import get_object_or_404
from ninja import Query, Schema

from evaluation.domain.withdrawals import withdraw_import
from judging.api.imports import TITLE, Done
from judging.domain.dry_runs import perform
from judging.domain.outcome import Outcome
from workbench.accounts.models import Member, Role
from workbench.api.operations import Operations
from workbench.api.paging import Page, Paging, page

operations = Operations(TITLE)


class Import(Schema):
    id: int
    kind: str
    file_name: str
    digest: str
    summary: str
    by: str
    created_at: datetime
    withdrawn_at: datetime | None


@operations.get("/imports", Role.LEAD, Page[Import])
def list_imports(member: Member, paging: Query[Paging]) -> Any:
    """List what has been imported."""
    return page(member.project.imports.all(), paging)


@operations.post("/imports/{int:import_id}/withdraw", Role.LEAD, Done)
def withdraw(member: Member, import_id: int, dry_run: bool = False) -> Outcome:
    """Withdraw a mistaken import."""
    found = get_object_or_404(member.project.imports, pk=import_id)
    return perform(lambda: withdraw_import(member.project, found.pk, member.user.username), dry=dry_run)
