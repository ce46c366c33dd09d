"""Pack health."""

from functools import partial

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from evaluation.domain.health import health_of
from evaluation.views.worked_out import report_if_ready
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Role


@needs(Role.EDITOR)
def health(request: HttpRequest, member: Member) -> HttpResponse:
    found = health_of(member.project, with_scores=member.may_lead, report=partial(report_if_ready, request))
    return render(request, "evaluation/health.html", {"health": found})
