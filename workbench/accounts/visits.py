"""What holds for every page and API call of a project, once its member has been let in."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import TypeVar

from django.http.response import HttpResponseBase
from django.utils.http import parse_header_parameters

from workbench.accounts import audit
from workbench.accounts.archiving import check_not_archived, guarding
from workbench.accounts.models import Member

R = TypeVar("R", bound=HttpResponseBase)
LOCKED = 423  # The status of an archived project's refusal.


def visit(member: Member, method: str | None, answer: Callable[[], R], *, while_archived: bool) -> R:
    """Answer in the member's name. Unless it works `while_archived`, an archived project lets it only read."""
    project = member.project
    if method not in ("GET", "HEAD") and not while_archived:
        check_not_archived(project)
    with audit.acting(member.user.username) as actor, nullcontext() if while_archived else guarding(project):
        response = answer()
        # No file leaves without an entry, even if what made it wrote none.
        if "Content-Disposition" in response and not actor.has_exported:
            _, about = parse_header_parameters(response["Content-Disposition"])
            audit.note_export(project, about.get("filename", "a file"))
    return response
