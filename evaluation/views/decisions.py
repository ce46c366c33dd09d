"""Signing a decision, the history of decisions, and the downloads that work without the server."""

import io
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from evaluation.domain import holdout
from evaluation.domain.decisions import deciding
from evaluation.domain.decisions.fixtures import fixture_files
from evaluation.portable.archive import zipped
from evaluation.views import actions
from evaluation.views.worked_out import may_wait, report_for, report_if_ready
from judging.domain.reviewing.queue import expose_all
from judging.domain.reviewing.reviewers import reviewer_of
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Role
from workbench.errors import Refused
from workbench.forms import TextField
from workbench.paging import page_of, search_text

MOST_SHOWN = 50  # Of each list in a record. The bundle has them all.


class DecisionForm(forms.Form):
    seen = forms.CharField(widget=forms.HiddenInput, max_length=10)
    choice = forms.ChoiceField(
        label="Decision", choices=[("ship", "Ship the candidate"), ("hold", "Hold it")], widget=forms.RadioSelect
    )
    reason = TextField(rows=4, max_length=deciding.LONGEST_TEXT, help_text="For someone who reads this in a year.")
    retest = TextField(
        rows=2,
        label="Retest, for a hold",
        required=False,
        max_length=deciding.LONGEST_TEXT,
        help_text="What to try before asking again. The record lists the gains, the blockers and their queries.",
    )
    override = forms.BooleanField(required=False, label="I am overriding the verdict")


@needs(Role.LEAD)
@may_wait
def decide(request: HttpRequest, member: Member, comparison_id: int) -> HttpResponse:
    comparison = get_object_or_404(member.project.comparisons, pk=comparison_id)
    policy, data, problem = search_text(request, "policy"), request.POST.copy(), ""
    if (form := DecisionForm(data or None)).is_valid():
        try:
            intent = deciding.Intent(**form.cleaned_data, by=member.user.username, policy_version=policy)
            return actions.sign(request, member, comparison, intent)
        except deciding.VerdictChanged as error:
            problem = str(error)
            data.pop("override", None)  # It was given against another verdict.
        except deciding.NeedsOverride as error:
            problem = f"{error} Tick the box to confirm it."
        except Refused as error:
            problem = str(error)
    try:
        report = deciding.report_so_far(comparison, policy, partial(report_for, request))
    except Refused as error:
        context: dict[str, Any] = {"comparison": comparison, "problem": str(error)}
        return render(request, "evaluation/no_report.html", context, status=400)
    verdict = report["verdict"] if report else "sealed"
    if data and data.get("seen") != verdict:
        data["seen"] = verdict
        data.pop("override", None)
    context = {
        "compared": comparison,
        "report": report,
        "problem": problem,
        "form": DecisionForm(
            data or None, initial={"seen": verdict, "choice": verdict} | actions.unsigned(member, comparison)
        ),
        "sealed": holdout.sealed_tasks(comparison).count(),
        "earlier": comparison.decisions.last(),
    }
    return render(request, "evaluation/decisions/decide.html", context)


@needs(Role.LEAD)
def history(request: HttpRequest, member: Member) -> HttpResponse:
    decisions = member.project.decisions.select_related("comparison__baseline", "comparison__candidate", "policy")
    return render(request, "evaluation/decisions/history.html", {"page": page_of(request, decisions.order_by("-id"))})


@needs(Role.LEAD)
def decision(request: HttpRequest, member: Member, decision_id: int) -> HttpResponse:
    signed = get_object_or_404(member.project.decisions, pk=decision_id)
    today, record = deciding.verdict_today(signed, partial(report_if_ready, request)), deciding.record_of(signed)
    deciding.note_reading(reviewer_of(member), record, MOST_SHOWN)
    context = {
        "decision": signed,
        "record": record,
        "report": record["report"],
        "most": f":{MOST_SHOWN}",
        "today": today,
        "later": signed.comparison.decisions.filter(pk__gt=signed.pk).last(),
        "launch": signed.launches.last(),
        "experiments": signed.experiments.all(),
    }
    return render(request, "evaluation/decisions/decision.html", context)


@needs(Role.LEAD)
def bundle(request: HttpRequest, member: Member, decision_id: int) -> HttpResponseBase:
    signed = get_object_or_404(member.project.decisions, pk=decision_id)
    return _download(member, deciding.export_bundle(signed), f"decision-{signed.created_at:%Y-%m-%d}-{signed.pk}")


@needs(Role.LEAD)
def fixture(request: HttpRequest, member: Member, run_id: int) -> HttpResponseBase:
    baseline = get_object_or_404(member.project.runs, pk=run_id)
    try:
        files = fixture_files(baseline, corpus="corpus" in request.GET)
    except Refused as error:
        messages.error(request, str(error))
        return redirect("data", member.project.slug)
    return _download(member, zipped(files), "fixture")


def _download(member: Member, data: bytes, name: str) -> FileResponse:
    """Both kinds hold other people's grades, so whoever has one is no longer offered those items."""
    expose_all(reviewer_of(member), suggestions=False)
    filename = f"{member.project.slug}-{name}.zip"
    return FileResponse(io.BytesIO(data), as_attachment=True, filename=filename, content_type="application/zip")
