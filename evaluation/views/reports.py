"""Starting a comparison, and its report."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from evaluation.domain import comparing
from evaluation.reporting.text import definitions
from evaluation.views.rows import task_rows
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Project, Role
from workbench.errors import Refused
from workbench.forms import refusals_on
from workbench.paging import page_of, search_text
from workbench.wording import count

MOST_MEASURES = 12


class CompareForm(forms.Form):
    def __init__(self, project: Project, data: Any) -> None:
        runs = project.runs.order_by("-id")
        super().__init__(data, initial=dict(zip(("candidate", "baseline"), runs[:2], strict=False)))
        for side in ("baseline", "candidate"):
            self.fields[side] = forms.ModelChoiceField(runs, empty_label=None)


@needs(Role.LEAD)
def reports(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    form = CompareForm(project, request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            return redirect("report", project.slug, comparing.begin(project, **form.cleaned_data).pk)
    comparisons = project.comparisons.select_related("baseline__snapshot", "candidate", "policy").order_by("-id")
    context = {"form": form, "page": page_of(request, comparisons), "has_runs": project.runs.exists()}
    return render(request, "evaluation/reports.html", context)


@needs(Role.LEAD)
def report(request: HttpRequest, member: Member, comparison_id: int) -> HttpResponse:
    comparison = get_object_or_404(member.project.comparisons, pk=comparison_id)
    measures = search_text(request, "measures").replace(",", " ").split()[:MOST_MEASURES]
    context: dict[str, Any] = {"comparison": comparison}
    try:
        found = comparing.report(comparison, measures, search_text(request, "policy"))
    except Refused as error:
        context |= {"problem": str(error), "sealed": comparing.sealed_tasks(comparison).count()}
        return render(request, "evaluation/no_report.html", context, status=400)
    context |= {
        "report": found,
        "definitions": definitions(found),
        "headline": found["measures"][found["headline"]],
        "coverage": found["measures"][found["coverage"]],
        "open_total": sum(found["open"].values()),
        "to_judge": sum(found["open"].values()) - found["open"]["disputed"],
        "page": page_of(request, task_rows(request, found)),
        "reveals": comparison.reveals.order_by("id"),
    }
    return render(request, "evaluation/report.html", context)


@needs(Role.LEAD)
@require_POST
def reveal(request: HttpRequest, member: Member, comparison_id: int) -> HttpResponse:
    comparison = get_object_or_404(member.project.comparisons, pk=comparison_id)
    revealed = comparing.reveal(comparison, member.user.username)
    messages.success(request, f"Revealed {count(revealed, 'holdout task')} for this comparison.")
    return redirect("report", member.project.slug, comparison.pk)
