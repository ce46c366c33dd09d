"""Several candidates, the trend, and the content comparison."""

from datetime import datetime
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header

from evaluation.domain.overviews import candidates as comparing_several
from evaluation.domain.overviews import content_comparison, trends
from evaluation.reporting.exports import FORMATS
from evaluation.reporting.overviews import files, plots
from evaluation.reporting.overviews.content import FINDINGS
from evaluation.reporting.overviews.figures import Overview
from evaluation.views import actions
from evaluation.views.reports import typed_measures
from evaluation.views.worked_out import may_wait, worked_out
from judging.domain.results.runs import listed_runs, run_choices
from judging.models import Run
from judging.views.actions import all_stored
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Project, Role
from workbench.errors import Refused
from workbench.forms import refusals_on
from workbench.paging import page_of, search_text

DOWNLOADS = {"markdown": "Markdown", "csv": "CSV", "json": "JSON"}


class RunsForm(forms.Form):
    """A baseline, and one or several runs to set against it."""

    def __init__(self, project: Project, data: Any, *, several: bool) -> None:
        super().__init__(data)
        several_snapshots = project.snapshots.count() > 1
        runs = listed_runs(project) if several_snapshots else run_choices(project)
        self.fields["baseline"] = forms.ModelChoiceField(runs, empty_label=None)
        if several:
            self.fields["candidates"] = forms.ModelMultipleChoiceField(runs, widget=forms.CheckboxSelectMultiple)
        else:
            self.fields["candidate"] = forms.ModelChoiceField(runs, empty_label=None)
        if several_snapshots:
            for field in self.fields.values():
                field.label_from_instance = _with_snapshot  # type: ignore[attr-defined]


def _with_snapshot(run: Run) -> str:
    return f"{run} (on {run.snapshot.name})" if run.snapshot else str(run)


@needs(Role.LEAD)
@may_wait
def candidates(request: HttpRequest, member: Member) -> HttpResponse:
    project, found = member.project, None
    chosen = request.POST or (request.GET if "baseline" in request.GET else _latest_candidates(project))
    form = RunsForm(project, chosen, several=True)
    if form.is_valid():
        baseline = form.cleaned_data["baseline"]
        runs = [run for run in form.cleaned_data["candidates"] if run != baseline][::-1]
        with refusals_on(form):
            if request.method == "POST":
                return actions.compare_several(request, member, baseline, runs)
            if comparisons := comparing_several.begun(project, baseline, runs):
                begun, title = [each.pk for each in comparisons], f"Score the candidates against {baseline}"
                found = worked_out(request, title, _candidates, begun, typed_measures(request))
    context = {"form": form, "has_runs": project.runs.count() > 1, "holm": files.HOLM}
    return _shown(request, project, "candidates", found, context)


def _candidates(project: Project, comparisons: list[int], measures: list[str]) -> Overview:
    rows = project.comparisons.select_related("baseline__snapshot", "candidate", "policy__project", "pool")
    return comparing_several.overview(all_stored(rows, comparisons), measures)


def _latest_candidates(project: Project) -> dict[str, Any] | None:
    """The baseline of the newest comparison, with what has been set against it."""
    if not (latest := project.comparisons.last()):
        return None
    others = project.comparisons.filter(baseline=latest.baseline_id).exclude(candidate=latest.baseline_id)
    runs = list(others.order_by("-id").values_list("candidate", flat=True)[: comparing_several.MOST_CANDIDATES])
    return {"baseline": latest.baseline_id, "candidates": runs} if runs else None


@needs(Role.LEAD)
@may_wait
def trend(request: HttpRequest, member: Member) -> HttpResponse:
    project, last = member.project, search_text(request, "last")[:6]
    context: dict[str, Any] = {"names": trends.run_names(project)}
    try:
        most = int(last) if last.isdecimal() else trends.LAST
        found = worked_out(request, "Score the trend", trends.trend, search_text(request, "run"), most)
    except Refused as error:
        return render(request, "evaluation/overviews/trend.html", context | {"problem": str(error)}, status=400)
    context |= {
        "points": [each | {"made": datetime.fromisoformat(each["made"])} for each in found["points"]],
        "decisions": [each | {"signed": datetime.fromisoformat(each["signed"])} for each in found["decisions"]],
        "score_plot": plots.score_plot(found["points"]),
        "decision_plot": plots.decision_plot(found["decisions"]),
        "last": trends.LAST,
    }
    return _shown(request, project, "trend", found, context)


@needs(Role.LEAD)
@may_wait
def content(request: HttpRequest, member: Member) -> HttpResponse:
    project, found = member.project, None
    form = RunsForm(project, request.GET if "baseline" in request.GET else None, several=False)
    context: dict[str, Any] = {"form": form, "has_snapshots": project.snapshots.count() > 1}
    if form.is_valid():
        with refusals_on(form):
            if request.method == "POST":
                return actions.pool_content(request, member, **form.cleaned_data)
            runs = [run.pk for run in form.cleaned_data.values()]
            found = worked_out(request, "Compare content", _content, runs, typed_measures(request))
            rows = [row for row in found["tasks"] if search_text(request, "show") in ("", row["finding"])]
            counts = [(finding, label, found["findings"][finding]) for finding, label in FINDINGS.items()]
            context |= {"page": page_of(request, rows), "findings": counts}
    return _shown(request, project, "content", found, context)


def _content(project: Project, runs: list[int], measures: list[str]) -> Overview:
    baseline, candidate = all_stored(project.runs, runs)
    return content_comparison.overview(project, baseline, candidate, measures=measures)


def _shown(
    request: HttpRequest, project: Project, kind: str, found: Overview | None, context: dict[str, Any]
) -> HttpResponse:
    """The page, or the file that its address asks for."""
    if found and (format := request.GET.get("format", "")) in DOWNLOADS:
        name, media_type = f"{project.slug}-{kind}.{FORMATS[format].extension}", FORMATS[format].media_type
        headers = {"Content-Disposition": content_disposition_header(True, name)}
        return HttpResponse("".join(files.written(found, format)), f"{media_type}; charset=utf-8", headers=headers)
    context |= {"overview": found, "downloads": DOWNLOADS}
    return render(request, f"evaluation/overviews/{kind}.html", context)
