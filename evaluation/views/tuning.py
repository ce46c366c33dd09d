"""Choosing a grid of weights, and reading how each did."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from evaluation.domain import tuning
from evaluation.views import actions
from judging.domain.captures import capturing
from judging.models import Trial
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Role
from workbench.errors import Refused
from workbench.forms import refusals_on
from workbench.jobs import running


@needs(Role.LEAD)
def grid(request: HttpRequest, member: Member, ranker_id: int) -> HttpResponse:
    project = member.project
    ranker, form = get_object_or_404(project.rankers, pk=ranker_id), forms.Form(request.POST or None, prefix="weights")
    for at, (name, weight) in enumerate(ranker.settings.get("weights", {}).items()):
        around = [weight] if at or not weight else [weight / 2, weight, weight * 2, weight * 4]
        initial = ", ".join(f"{each:g}" for each in around)
        form.fields[name] = forms.CharField(label=f"Weights of {name}", initial=initial, max_length=500, required=False)
    if form.is_valid():
        with refusals_on(form):
            trial, arguments = tuning.begin_trial(ranker, tuning.read_grid(form.cleaned_data))
            about = {
                "title": f"Try weights for {ranker.name}",
                "onward": reverse("trial", args=[project.slug, trial.pk]),
            }
            job = running.start(project, capturing.capture, arguments, by=member.user.username, **about)
            return redirect("job", project.slug, job.pk)
    trials = ranker.trials.filter(runs__isnull=False).distinct().order_by("-id")[:20]
    return render(request, "evaluation/grid.html", {"ranker": ranker, "form": form, "trials": trials})


@needs(Role.LEAD)
def trial(request: HttpRequest, member: Member, trial_id: int) -> HttpResponse:
    found = get_object_or_404(member.project.trials.filter(runs__isnull=False).distinct(), pk=trial_id)
    try:
        if request.method == "POST":
            return _act(request, member, found)
        context = {"results": tuning.results(found)}
    except Refused as error:
        messages.error(request, str(error))
        context = {}
    return render(request, "evaluation/trial.html", context | {"trial": found})


def _act(request: HttpRequest, member: Member, found: Trial) -> HttpResponse:
    slug, runs = found.project.slug, {str(run.pk): run for run in tuning.runs_of(found)}
    if run := runs.get(request.POST.get("compare", "")):
        return actions.compare(request, member, next(iter(runs.values())), run)
    if run := runs.get(request.POST.get("adopt", "")):
        tuning.adopt(found, run)
        messages.success(request, "The ranker now has those weights.")
        return redirect("rankers", slug)
    chosen = [runs[each] for each in request.POST.getlist("runs") if each in runs]
    return actions.pool_variants(request, member, found, chosen)
