"""Starting a comparison, and its report."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from evaluation.domain import comparing, holdout, report_files
from evaluation.models import Comparison
from evaluation.reporting import exports
from evaluation.reporting.report import Report
from evaluation.scoring.measures import MOST_MEASURES
from evaluation.views import actions, rows
from evaluation.views.worked_out import may_wait, report_for
from judging.domain.results.runs import run_choices
from workbench.accounts.access import View, needs
from workbench.accounts.models import Member, Project, Role
from workbench.errors import Refused
from workbench.forms import refusals_on
from workbench.paging import page_of, search_text
from workbench.wording import count


class CompareForm(forms.Form):
    def __init__(self, project: Project, data: Any) -> None:
        runs = run_choices(project)
        super().__init__(data, initial=comparing.likely_pair(project, list(runs[:2])))
        for side, meaning in (("baseline", "The search as it is today."), ("candidate", "The change that may ship.")):
            self.fields[side] = forms.ModelChoiceField(runs, empty_label=None, help_text=meaning)


@needs(Role.LEAD)
def reports(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    form = CompareForm(project, request.POST or None)
    if form.is_valid():
        runs = form.cleaned_data
        if runs["baseline"].snapshot_id != runs["candidate"].snapshot_id:
            return redirect(reverse("content", args=[project.slug], query={side: run.pk for side, run in runs.items()}))
        with refusals_on(form):
            return actions.compare(request, member, **runs)
    comparisons = project.comparisons.select_related("baseline__snapshot", "candidate", "policy").order_by("-id")
    comparisons = comparisons.prefetch_related("decisions")
    context = {"form": form, "page": page_of(request, comparisons), "has_runs": project.runs.exists()}
    return render(request, "evaluation/reports.html", context)


def typed_measures(request: HttpRequest) -> list[str]:
    return search_text(request, "measures").replace(",", " ").split()[:MOST_MEASURES]


def with_report(view: Callable[..., HttpResponse]) -> View:
    """Call a lead's view with the comparison and its report, or say why there can be none."""

    @needs(Role.LEAD)
    @may_wait
    @wraps(view)
    def reported(request: HttpRequest, member: Member, comparison_id: int, **arguments: str) -> HttpResponse:
        comparison = get_object_or_404(member.project.comparisons, pk=comparison_id)
        measures = typed_measures(request)
        try:
            found = report_for(request, comparison, measures, search_text(request, "policy"))
        except Refused as error:
            return no_report(request, comparison, error)
        return view(request, comparison, found, **arguments)

    return reported


def no_report(request: HttpRequest, comparison: Comparison, error: Refused) -> HttpResponse:
    context = {"comparison": comparison, "problem": str(error), "sealed": holdout.sealed_tasks(comparison).count()}
    return render(request, "evaluation/no_report.html", context, status=400)


@with_report
def report(request: HttpRequest, comparison: Comparison, found: Report) -> HttpResponse:
    context = {
        "comparison": comparison,
        "report": found,
        "page": page_of(request, rows.task_rows(request, found)),
        "shows": rows.shows(found),
        "columns": rows.columns(request),
        "gaps": len(exports.content_gaps(found)),
        "reveals": comparison.reveals.order_by("id"),
        "worn": holdout.worn_holdout(comparison.project),
    }
    return render(request, "evaluation/report.html", context)


@with_report
def gaps(request: HttpRequest, comparison: Comparison, found: Report) -> HttpResponse:
    context = {"comparison": comparison, "page": page_of(request, exports.content_gaps(found))}
    return render(request, "evaluation/gaps.html", context)


@with_report
def download(request: HttpRequest, comparison: Comparison, found: Report, format: str) -> HttpResponse:
    if not (chosen := report_files.FORMATS.get(format)):
        raise Http404
    name = f"{comparison.project.slug}-{'gaps' if format == 'gaps' else 'report'}-{comparison.pk}.{chosen.extension}"
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    text = report_files.export_report(comparison, found, format)
    return HttpResponse(text, f"{chosen.media_type}; charset=utf-8", headers=headers)


@needs(Role.LEAD)
@require_POST
def reveal(request: HttpRequest, member: Member, comparison_id: int) -> HttpResponse:
    comparison = get_object_or_404(member.project.comparisons, pk=comparison_id)
    revealed = holdout.reveal(comparison, member.user.username)
    messages.success(request, f"Revealed {count(revealed, 'holdout task')} for this comparison.")
    return redirect("report", member.project.slug, comparison.pk)
