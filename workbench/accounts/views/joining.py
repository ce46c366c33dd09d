"""Signing in, and following an invitation."""

from typing import Any

from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from workbench.accounts.access import public
from workbench.accounts.invitations import accept, find_invitation
from workbench.accounts.models import User
from workbench.forms import refusals_on


class SignIn(LoginView):
    template_name = "accounts/login.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context, no_accounts=not User.objects.exists())


class AccountForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": "Editors see this name beside your grades."}

    def __init__(self, data: Any, fixed_name: str) -> None:
        super().__init__(data, initial={"username": fixed_name})
        self.fields["username"].disabled = bool(fixed_name)
        self.fields["password1"].help_text = "At least 8 characters, and not a common one."
        self.fields["password2"].help_text = ""


def sign_in(request: HttpRequest, user: User) -> None:
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")


@public
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = find_invitation(token)
    if not invitation:
        return render(request, "accounts/join.html", status=404)
    onward = redirect("project", invitation.project.slug) if invitation.project else redirect("projects")
    context: dict[str, Any] = {"invitation": invitation}
    # A link alone never opens an account that already exists.
    if existing := User.objects.named(invitation.username).first():
        if request.method == "POST" and request.user == existing:
            accept(invitation, existing)
            return onward
        return render(request, "accounts/join.html", context | {"existing": existing})
    form = AccountForm(request.POST or None, invitation.username)
    if form.is_valid():
        with refusals_on(form):
            user = form.save(commit=False)
            accept(invitation, user)
            sign_in(request, user)
            return onward
    return render(request, "accounts/join.html", context | {"form": form})
