"""Online evidence, for leads: the logs' figures before and after a day, notes, and samples of result lists."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from evaluation.domain.evidence import list_samples, traffic_notes
from evaluation.domain.evidence.log_matching import open_tasks
from evaluation.domain.evidence.traffic import MOST_WEEKS, USUAL_WEEKS, traffic
from evaluation.models import TrafficNote
from evaluation.reporting.traffic import NO_CAUSE, charts
from evaluation.scoring.rates import LEAST_DAYS, LEAST_SEARCHES
from judging.domain.reviewing.reviewers import reviewer_of
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Project, Role
from workbench.errors import Refused
from workbench.forms import refusals_on
from workbench.paging import page_of, search_text

SAMPLES_PER_PAGE = 5


class NoteForm(forms.Form):
    kind = forms.ChoiceField(choices=TrafficNote.Kind)
    day = forms.CharField(widget=forms.DateInput({"type": "date"}), help_text="In UTC, as the logs are.")
    text = forms.CharField(
        label="What changed", max_length=traffic_notes.LONGEST, widget=forms.TextInput({"dir": "auto"})
    )
    decision = forms.TypedChoiceField(
        label="The decision that a launch put live", required=False, coerce=int, empty_value=None
    )

    def __init__(self, project: Project, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        decisions = project.decisions.select_related("comparison__candidate").order_by("-id")
        choices = [
            (each.pk, f"{each.created_at:%Y-%m-%d}: {each.choice} {each.comparison.candidate}") for each in decisions
        ]
        self.fields["decision"].choices = [("", "None"), *choices]  # type: ignore[attr-defined]
        if not choices:
            del self.fields["decision"]

    def clean(self) -> dict[str, Any]:
        """The decision comes filled in on its own page, where a tracking change can be noted too."""
        if self.cleaned_data.get("kind") != TrafficNote.Kind.LAUNCH:
            self.cleaned_data.pop("decision", None)
        return self.cleaned_data


class SampleForm(forms.Form):
    log = forms.TypedChoiceField(coerce=int)
    size = forms.IntegerField(
        label="Searches", initial=list_samples.USUAL_SIZE, min_value=1, max_value=list_samples.LARGEST
    )
    depth = forms.IntegerField(
        label="Results of each", initial=list_samples.USUAL_DEPTH, min_value=1, max_value=list_samples.DEEPEST
    )
    seed = forms.IntegerField(
        initial=list_samples.USUAL_SEED, min_value=0, help_text="The same seed draws the same searches."
    )


@needs(Role.LEAD)
def online(request: HttpRequest, member: Member, decision_id: int | None = None) -> HttpResponse:
    project, problem = member.project, ""
    decision = None if decision_id is None else get_object_or_404(project.decisions, pk=decision_id)
    removing = "remove" in request.POST
    form = NoteForm(project, None if removing else request.POST or None, initial={"decision": decision_id})
    if removing:
        try:
            traffic_notes.remove_note(project, _number(request.POST.get("remove", "")))
            messages.success(request, "The note is removed.")
        except Refused as error:
            messages.error(request, str(error))
        return redirect(request.get_full_path())
    if form.is_valid():
        with refusals_on(form):
            traffic_notes.add_note(project, **form.cleaned_data, by=member.user.username)
            messages.success(request, "Noted.")
            return redirect(request.get_full_path())
    weeks = _number(search_text(request, "weeks") or str(USUAL_WEEKS))
    try:
        found = traffic(project, decision, search_text(request, "day") if "day" in request.GET else None, weeks)
    except Refused as error:
        found, problem, weeks = traffic(project, decision, ""), str(error), USUAL_WEEKS
    tasks = {task.case_id: task for task in open_tasks(project)}
    rows = [row | {"about": tasks[row["task"]]} for row in found["tasks"] if row["task"] in tasks]
    for word in search_text(request).casefold().split()[:8]:
        rows = [row for row in rows if word in " ".join([row["task"], *row["about"].queries]).casefold()]
    context = {
        "decision": decision,
        "found": found,
        "problem": problem,
        "weeks": weeks,
        "most_weeks": MOST_WEEKS,
        "charts": charts(found),
        "page": page_of(request, rows),
        "form": form,
        "samples": list_samples.outcomes(project, list(list_samples.samples_of(project)[:1])),
        "no_cause": NO_CAUSE,
        "least": {"searches": LEAST_SEARCHES, "days": LEAST_DAYS},
    }
    return render(request, "evaluation/evidence/online.html", context, status=400 if problem else 200)


@needs(Role.LEAD)
def samples(request: HttpRequest, member: Member) -> HttpResponse:
    project, form = member.project, SampleForm(request.POST or None)
    logs = [(log.source_id, log.source.file_name) for log in list_samples.logs_with_lists(project)]
    form.fields["log"].choices = logs  # type: ignore[attr-defined]
    if form.is_valid():
        with refusals_on(form):
            list_samples.draw(project, **form.cleaned_data, by=member.user.username)
            messages.success(request, "The sample is drawn. Those of its results that lack a grade are in the queue.")
            return redirect("list-samples", project.slug)
    page = page_of(request, list_samples.samples_of(project), SAMPLES_PER_PAGE)
    found = list_samples.outcomes(project, list(page), reviewer_of(member))
    context = {"form": form, "has_lists": bool(logs), "page": page, "samples": found}
    return render(request, "evaluation/evidence/samples.html", context)


def _number(text: str) -> int:
    """Anything else is 0, which the domain refuses in its own words."""
    return int(text) if text.isdecimal() and len(text) < 19 else 0
