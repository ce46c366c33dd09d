"""Signing in, and following an invitation."""

from contextlib import suppress
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from workbench.accounts.access import public
from workbench.accounts.backends import BY_PASSWORD
from workbench.accounts.invitations import accept, find_invitation
from workbench.accounts.models import Project, User
from workbench.accounts.pausing import remember_browser
from workbench.errors import Refused
from workbench.forms import refusals_on


def ways_in() -> dict[str, Any]:
    return {"passwords": settings.PASSWORDS, "provider": settings.OIDC and settings.OIDC.name}


def posted_password(request: HttpRequest) -> QueryDict | None:
    """The data for a form that takes a password. There is none while passwords are off, whatever was sent."""
    return request.POST if settings.PASSWORDS and request.method == "POST" else None


def shorten_hints(form: forms.BaseForm, prefix: str) -> None:
    form.fields[f"{prefix}1"].help_text = "At least 8 characters, and not a common one."
    form.fields[f"{prefix}2"].help_text = ""


class SignInForm(AuthenticationForm):
    error_messages = {"invalid_login": "That name and password do not match an active account."}


class SignIn(LoginView):
    template_name = "accounts/login.html"
    form_class = SignInForm

    def get_form_kwargs(self) -> dict[str, Any]:
        return {"request": self.request, "data": posted_password(self.request)}

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        remember_browser(response := super().form_valid(form), form.get_user())
        return response

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context, **ways_in(), no_accounts=not User.objects.exists())


class AccountForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": "Editors see this name beside your grades."}

    def __init__(self, data: Any, fixed_name: str) -> None:
        super().__init__(data, initial={"username": fixed_name})
        self.fields["username"].disabled = bool(fixed_name)
        shorten_hints(self, "password")


def sign_in(request: HttpRequest, user: User, way: str = BY_PASSWORD) -> None:
    login(request, user, backend=way)


@public
@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = find_invitation(token)
    if not invitation:
        return render(request, "accounts/dead_link.html", status=404)
    if invitation.project:
        onward = redirect("project", invitation.project.slug)
    else:
        onward = redirect("projects" if Project.objects.exists() else "new-project")
    context = ways_in() | {"invitation": invitation, "token": token, "next": onward.url}
    # A link alone never opens an account that already exists.
    if existing := User.objects.named(invitation.username).first():
        if request.method == "POST" and request.user == existing:
            with suppress(Refused):  # The button was pressed twice.
                accept(invitation, existing)
            return onward
        return render(request, "accounts/join.html", context | {"existing": existing})
    form = AccountForm(posted_password(request), invitation.username)
    if form.is_valid():
        with refusals_on(form):
            user = form.save(commit=False)
            accept(invitation, user)
            sign_in(request, user)
            remember_browser(onward, user)
            return onward
    return render(request, "accounts/join.html", context | {"form": form})
