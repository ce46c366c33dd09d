"""How a comparison's range has narrowed, and stopping its judging."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from evaluation.domain import comparing
from evaluation.reporting.charts import funnel
from evaluation.views import actions
from evaluation.views.reports import no_report
from evaluation.views.worked_out import may_wait, worked_out
from judging.views.actions import perform, stored
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Project, Role
from workbench.errors import Refused
from workbench.paging import search_text

MANY_TASKS = 1200  # The chart forecasts again at each of its points.


@needs(Role.LEAD)
@may_wait
def narrowing(request: HttpRequest, member: Member, comparison_id: int) -> HttpResponse:
    comparison = get_object_or_404(member.project.comparisons, pk=comparison_id)
    title = f"Chart {comparison.baseline} → {comparison.candidate}"
    try:
        found = worked_out(request, title, _narrowing, comparison.pk, search_text(request, "policy"), many=MANY_TASKS)
    except Refused as error:
        return no_report(request, comparison, error)
    return render(
        request, "evaluation/narrowing.html", {"comparison": comparison, "found": found, "plot": funnel(found)}
    )


def _narrowing(project: Project, comparison: int, policy_version: str) -> dict[str, Any]:
    return comparing.narrowing_of(stored(project.comparisons, comparison), policy_version)


@needs(Role.LEAD)
@require_POST
def stop_or_resume(request: HttpRequest, member: Member, comparison_id: int) -> HttpResponse:
    comparison = get_object_or_404(member.project.comparisons, pk=comparison_id)
    action, doing = (actions.resume, "Resume") if "resume" in request.POST else (actions.stop, "Stop")
    title = f"{doing} judging {comparison.candidate}"
    try:
        return perform(request, member, action, {"comparison": comparison.pk}, title=title)
    except Refused as error:
        messages.error(request, str(error))
        return redirect("report", member.project.slug, comparison.pk)
