"""The files that have gone in, and taking one back."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from evaluation.domain.withdrawals import withdraw_import
from judging.views.uploads import announce
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Role
from workbench.forms import refusals_on
from workbench.paging import page_of


class WithdrawForm(forms.Form):
    withdraw = forms.IntegerField()


@needs(Role.LEAD)
def imports(request: HttpRequest, member: Member) -> HttpResponse:
    project, form = member.project, WithdrawForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            announce(request, withdraw_import(project, form.cleaned_data["withdraw"], member.user.username))
            return redirect("imports", project.slug)
    context = {"form": form, "page": page_of(request, project.imports.order_by("-id").defer("made"))}
    return render(request, "evaluation/imports.html", context | {"waiting": project.uploads.order_by("-id")[:20]})
