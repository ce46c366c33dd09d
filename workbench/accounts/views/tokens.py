"""A person's own API tokens."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from workbench.accounts.access import signed_in, user_of
from workbench.accounts.tokens import LONGEST_NAME, issue
from workbench.forms import refusals_on


class TokenForm(forms.Form):
    name = forms.CharField(max_length=LONGEST_NAME, help_text="What will use it, such as “release pipeline”.")


@signed_in
def tokens(request: HttpRequest) -> HttpResponse:
    user, secret = user_of(request), ""
    if "revoke" in request.POST:
        if token := {str(each.pk): each for each in user.tokens.all()}.get(request.POST.get("revoke", "")):
            token.delete()
            messages.success(request, f"“{token.name}” no longer works.")
        return redirect("tokens")
    form = TokenForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            secret, form = issue(user, form.cleaned_data["name"]), TokenForm()
    context = {"form": form, "secret": secret, "tokens": user.tokens.order_by("-id")}
    return render(request, "accounts/tokens.html", context)
