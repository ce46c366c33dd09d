"""A lead's page for the model that suggests grades."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from judging.connectors.chat import Chat
from judging.domain.reviewing.reviewers import reviewer_of
from judging.domain.suggestions import endpoints, suggesting
from judging.models import Endpoint
from judging.views.connections import connection_form, entered
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Role
from workbench.errors import Refused
from workbench.forms import refusals_on

MAIN_FIELDS = ("url", "model", "secret", "forget_secret", "cap")


class AskForm(forms.Form):
    limit = forms.IntegerField(
        label="Items at most",
        initial=200,
        required=False,
        min_value=1,
        max_value=10**9,
        help_text="The most useful come first. Blank for all.",
    )
    again = forms.BooleanField(label="Ask again where the answer was unusable", required=False)


@needs(Role.LEAD)
def endpoint(request: HttpRequest, member: Member) -> HttpResponse:
    project, action = member.project, request.POST.get("do")
    saved = endpoints.saved_or_new(project)
    form = connection_form(saved, Chat, request.POST if action == "save" else None)
    del form.fields["name"]
    ask = AskForm(request.POST if action in ("estimate", "ask") else None)
    context: dict[str, Any] = {"form": form, "ask": ask}
    if form.is_valid():
        with refusals_on(form):
            for note in endpoints.configure(project, *entered(Chat, form)):
                messages.warning(request, note)
            messages.success(request, "Saved. Nothing is sent until you try an item or ask for suggestions.")
            return redirect(request.path)
    try:
        if action == "off":
            endpoints.turn_off(project)
            messages.success(request, "Turned off, and the key is forgotten. The suggestions so far stay.")
            return redirect(request.path)
        if action == "withdraw":
            messages.success(request, suggesting.withdraw(project, request.POST.get("model", "")).summary)
            return redirect(request.path)
        if action == "try":
            context["tried"] = endpoints.try_one(project, reviewer_of(member))
        elif action == "estimate" and ask.is_valid():
            context["estimate"] = suggesting.estimate(project, **ask.cleaned_data)
        elif ask.is_valid():
            job = suggesting.start(project, **ask.cleaned_data, by=member.user.username, onward=request.path)
            return redirect("job", project.slug, job.pk)
    except Refused as error:
        messages.error(request, str(error))
    context |= {
        "main": [form[name] for name in MAIN_FIELDS if name in form.fields],
        "more": [field for field in form if field.name not in MAIN_FIELDS],
        "models": list(suggesting.models_of(project).items()),
    }
    return render(request, "judging/endpoint.html", context | (_in_use(saved) if saved.pk else {}))


def _in_use(saved: Endpoint) -> dict[str, Any]:
    example = endpoints.example(saved)
    return {
        "endpoint": endpoints.described(saved),
        "by_operator": saved.by_operator,
        "lacking": endpoints.lacking(saved).filter(document__isnull=False).count(),
        "example": example and [each["content"] for each in example.body["messages"]],
        "job": suggesting.unfinished(saved.project).first(),
    }
