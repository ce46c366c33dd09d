"""What readers did: clicks that contradict the grades, for leads, and observed tasks, for editors too."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from evaluation.domain.evidence import clicks, observing
from judging.domain.reviewing.disputes import QUEUES, queue_sizes
from judging.domain.reviewing.grading import LONGEST_REASON
from judging.domain.reviewing.reviewers import reviewer_of
from judging.models import Suggestion
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Role
from workbench.forms import TextField, refusals_on
from workbench.paging import page_of, way_back


def _step(label: str) -> forms.Field:
    return forms.TypedChoiceField(
        label=label,
        choices=[("yes", "Yes"), ("no", "No"), ("", "Not seen")],
        coerce="yes".__eq__,
        empty_value=None,
        initial="",
        required=False,
        widget=forms.RadioSelect({"class": "row"}),
    )


class ObservationForm(forms.Form):
    found = _step("Did their search bring up an answer?")
    recognised = _step("Did they recognise it as the answer?")
    completed = _step("Did they complete the task?")
    notes = TextField(
        required=False,
        max_length=LONGEST_REASON,
        help_text="What they typed, and where they stopped. Leave out their name and all that identifies them.",
    )
    day = forms.CharField(required=False, initial=timezone.localdate, widget=forms.DateInput({"type": "date"}))


class StrikeForm(forms.Form):
    strike = forms.IntegerField()
    reason = forms.CharField(required=False)


@needs(Role.LEAD, related=("reviewer",))
def contradictions(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    page = page_of(request, clicks.contradictions(project), 25)
    context = {
        "name": "clicks",
        "tabs": [(each, QUEUES[each].title, size) for each, size in queue_sizes(project).items()],
        "has_models": Suggestion.objects.filter(item__project=project).exists(),
        "page": page,
        "rows": clicks.shown_to(reviewer_of(member), list(page)),
        "least": {"times": clicks.LEAST_TIMES, "share": clicks.LEAST_SHARE, "lead": clicks.LEAST_LEAD},
    }
    return render(request, "evaluation/evidence/clicks.html", context)


@needs(Role.EDITOR)
def observations(request: HttpRequest, member: Member, task_id: int) -> HttpResponse:
    task, by = get_object_or_404(member.project.tasks, pk=task_id), member.user.username
    striking = StrikeForm(request.POST if "strike" in request.POST else None)
    form = ObservationForm(None if striking.is_bound else request.POST or None)
    if striking.is_valid():
        with refusals_on(striking):
            said = striking.cleaned_data
            observing.strike(member.project, said["strike"], reason=said["reason"], by=by)
            messages.success(request, "Struck out.")
            return redirect(request.get_full_path())
    if form.is_valid():
        with refusals_on(form):
            observing.observe(task, **form.cleaned_data, by=by)
            messages.success(request, "Recorded.")
            return redirect(request.get_full_path())
    page = page_of(request, observing.observations_of(task))
    context = {
        "task": task,
        "tally": observing.tally(task),
        "page": page,
        "observations": [observing.described(each) for each in page],
        "form": form,
        "striking": striking,
        "back": way_back(request),
    }
    return render(request, "evaluation/evidence/observations.html", context)
