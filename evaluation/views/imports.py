"""The files that have gone in, and taking one back."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from evaluation.domain.withdrawals import withdraw_import
from judging.views.actions import Done, perform
from workbench.accounts import audit
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Project, Role
from workbench.forms import refusals_on
from workbench.paging import page_of


class WithdrawForm(forms.Form):
    withdraw = forms.IntegerField()


@needs(Role.LEAD)
def imports(request: HttpRequest, member: Member) -> HttpResponse:
    project, form = member.project, WithdrawForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            number = form.cleaned_data["withdraw"]
            return perform(request, member, _withdraw, {"number": number}, title=f"Withdraw import {number}")
    context = {"form": form, "page": page_of(request, project.imports.order_by("-id").defer("made"))}
    return render(request, "evaluation/imports.html", context | {"waiting": project.uploads.order_by("-id")[:20]})


def _withdraw(project: Project, number: int) -> Done:
    outcome = withdraw_import(project, number, audit.name_of(None))
    return Done(reverse("imports", args=[project.slug]), outcome.summary, outcome.notes)
