"""Controlled tests: their records, and what their data shows."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from evaluation.domain import experiments as testing
from evaluation.models import Decision, Experiment
from judging.domain.outcome import Outcome
from judging.formats.units import UNITS
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Project, Role
from workbench.errors import Refused
from workbench.forms import TextField, refusals_on
from workbench.paging import page_of


def _text(label: str, help_text: str) -> TextField:
    return TextField(rows=2, label=label, help_text=help_text, max_length=testing.LONGEST_TEXT)


class DecisionField(forms.ModelChoiceField):
    def label_from_instance(self, decision: Decision) -> str:
        comparison = decision.comparison
        return f"{decision.created_at:%Y-%m-%d}, {decision.choice}: {comparison.baseline} → {comparison.candidate}"


class RecordForm(forms.Form):
    name = forms.CharField(max_length=100)
    decision = DecisionField(None, required=False, label="It follows up the decision", empty_label="None")
    unit = forms.CharField(label="What is randomised", max_length=100, help_text="Such as an account or a session.")
    assignment = _text("How", "Such as by a hash of the account ID and the test's name.")
    traffic = _text("Which traffic counts", "Such as signed-in readers of the English docs, less staff and bots.")
    event = _text("What an event is", "Such as a click on a result with no new search in the next 30 seconds.")
    control = forms.CharField(label="The control arm, as the data will name it", initial="control", max_length=100)
    treatment = forms.CharField(label="The treatment arm", initial="treatment", max_length=100)
    treatment_percent = forms.FloatField(
        label="Percent of units in the treatment", initial=50, min_value=1, max_value=99
    )
    first_day = forms.DateField(initial=timezone.localdate, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    last_day = forms.DateField(
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"), help_text="Whole weeks are best. Days are in UTC."
    )
    figure = forms.ChoiceField(label="The figure that decides", choices=Experiment.Figure)
    better = forms.ChoiceField(label="It is better when", choices=Experiment.Better)
    already_begun = forms.BooleanField(label="It has already begun, and its result is to say so", required=False)

    def __init__(self, project: Project, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        field = self.fields["decision"]
        assert isinstance(field, DecisionField)
        field.queryset = project.decisions.select_related("comparison__baseline", "comparison__candidate").reverse()


class DataForm(forms.Form):
    file = forms.FileField(
        label="The test's data",
        help_text="A table with the columns unit, arm and events, and if you like date and searches. "
        "A row is one search, or any sum of a unit's searches. Neither the file nor its IDs are kept.",
    )

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        for column in UNITS.names:
            self.fields[column] = forms.CharField(label=f"Heading of the {column}", required=False, max_length=100)

    def heading_fields(self) -> list[forms.BoundField]:
        return [self[column] for column in UNITS.names]

    def columns(self) -> dict[str, str]:
        named = [(self.cleaned_data[column], column) for column in UNITS.names if self.cleaned_data[column]]
        if len({heading.casefold() for heading, _ in named}) < len(named):
            raise Refused("One heading is given for two columns. Give each its own.")
        return dict(named)


@needs(Role.LEAD)
def experiments(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    form = RecordForm(project, request.POST or None, initial={"decision": request.GET.get("decision")})
    if form.is_valid():
        with refusals_on(form):
            recorded = testing.record(project, by=member.user.username, **form.cleaned_data)
            return redirect("experiment", project.slug, recorded.pk)
    page = page_of(request, project.experiments.reverse().prefetch_related("readings"))
    return render(request, "evaluation/experiments/list.html", {"form": form, "page": page})


@needs(Role.LEAD)
def experiment(request: HttpRequest, member: Member, experiment_id: int) -> HttpResponse:
    found = get_object_or_404(member.project.experiments, pk=experiment_id)
    form = DataForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusals_on(form):
            file = form.cleaned_data["file"]
            options: dict[str, Any] = {"by": member.user.username, "onward": request.path, "columns": form.columns()}
            done = testing.take_in(found, file.name, file, file.size, **options)
            return (
                redirect(request.path) if isinstance(done, Outcome) else redirect("job", member.project.slug, done.pk)
            )
    readings = list(found.readings.reverse()[:20])
    latest, earlier = next(iter(readings), None), readings[1:]
    summary = latest and testing.OUTCOMES[latest.result["outcome"]]
    context = {"experiment": found, "form": form, "latest": latest, "earlier": earlier, "summary": summary}
    return render(request, "evaluation/experiments/experiment.html", context)
