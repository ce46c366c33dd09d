"""Progress and agreement, and what a lead may set for one reviewer."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from judging.domain.reviewing import progress as tallies
from judging.domain.reviewing import reviewers
from judging.domain.reviewing.agreement import Agreement, given_in
from judging.domain.reviewing.model_agreement import FEWEST_TO_HEED, model_agreements
from judging.views.actions import Done, perform, stored
from judging.views.disputes import edits
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Project, Role
from workbench.paging import page_of

MOST_PAIRS = 100


@edits
def progress(request: HttpRequest, member: Member) -> HttpResponse:
    tasks = tallies.by_task(member.project)
    context = {
        "tally": tallies.total_of("All items", tasks),
        "groups": tallies.by_group(tasks),
        "page": page_of(request, sorted(tasks, key=lambda tally: -tally.open)),
    }
    return render(request, "judging/progress.html", context)


@edits
def agreement(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    for each in project.members.filter(reviewer=None):
        reviewers.reviewer_of(each)  # So that work can be assigned before someone's first visit.
    given = given_in(project)
    found = Agreement.of(project, given)
    context = {
        "agreement": found,
        "confusion": list(zip(project.rubric, found.confusion(), strict=True)),
        "records": tallies.records(project, given, found),
        "pairs": tallies.reviewer_pairs(project, found)[:MOST_PAIRS],
        "disagreed": tallies.most_disagreed(project, given),
        "checks": project.items.filter(queued=True, wanted__gt=0, is_check=True)
        .select_related("task", "destination")
        .order_by("task", "key"),
    }
    return render(request, "judging/agreement.html", context)


@edits
def models(request: HttpRequest, member: Member) -> HttpResponse:
    figures = [each.figures() for each in model_agreements(member.project)]
    shown = [(each, list(zip(member.project.rubric, each["confusion"], strict=True))) for each in figures]
    return render(request, "judging/model_agreement.html", {"models": shown, "fewest": FEWEST_TO_HEED})


class AssignmentForm(forms.Form):
    groups = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    locales = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)


@needs(Role.LEAD)
def reviewer(request: HttpRequest, member: Member, reviewer_id: int) -> HttpResponse:
    project = member.project
    found = get_object_or_404(project.reviewers, pk=reviewer_id)
    if aside := request.POST.get("aside"):
        title = f"Set aside {found.name}'s judgments" if aside == "yes" else f"Count {found.name}'s judgments again"
        return perform(request, member, _set_aside, {"reviewer": found.pk, "aside": aside == "yes"}, title=title)
    form = AssignmentForm(request.POST or None, initial={"groups": found.groups, "locales": found.locales})
    rows = list(project.tasks.filter(retired=False).values_list("groups", "locale"))
    in_use = {"groups": {group for groups, _ in rows for group in groups}, "locales": {locale for _, locale in rows}}
    for name, values in in_use.items():
        if choices := [(value, value) for value in sorted({*values, *getattr(found, name)} - {""})]:
            form.fields[name].choices = choices  # type: ignore[attr-defined]
        else:
            del form.fields[name]
    if form.is_valid():
        reviewers.assign(
            found, groups=form.cleaned_data.get("groups", []), locales=form.cleaned_data.get("locales", [])
        )
        messages.success(request, f"Saved what {found.name} is offered.")
        return redirect("agreement", project.slug)
    judgments = found.judgments.filter(current=True, grade__isnull=False).count()
    return render(request, "judging/reviewer.html", {"reviewer": found, "form": form, "judgments": judgments})


def _set_aside(project: Project, reviewer: int, aside: bool) -> Done:
    reviewers.set_aside(found := stored(project.reviewers, reviewer), aside)
    said = f"{found.name}'s judgments {'are set aside' if aside else 'count again'}."
    return Done(reverse("agreement", args=[project.slug]), said)
