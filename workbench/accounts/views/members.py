"""The lead's list of members and invitations."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from workbench.accounts.access import needs
from workbench.accounts.invitations import invite, withdraw
from workbench.accounts.members import change_role
from workbench.accounts.models import Member, Role
from workbench.accounts.resets import activate, deactivate, reset_link
from workbench.errors import Refused
from workbench.forms import refusals_on
from workbench.proxy import public_link


class InvitationForm(forms.Form):
    username = forms.CharField(
        label="User name", max_length=150, help_text="Grades imported under the same name become this person's."
    )
    role = forms.TypedChoiceField(choices=Role, coerce=int)


@needs(Role.LEAD)
def members(request: HttpRequest, member: Member) -> HttpResponse:
    if action := next((each for each in ("reset", "activate", "deactivate") if each in request.POST), None):
        return _change_account(request, member, action)
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            name = form.cleaned_data["username"]
            path = invite(member.project, name, Role(form.cleaned_data["role"]), member.user)
            return _page(request, member, InvitationForm(), to=name, link=public_link(request, path))
    return _page(request, member, form)


def _change_account(request: HttpRequest, member: Member, action: str) -> HttpResponse:
    users = {str(each.pk): each.user for each in member.project.members.select_related("user")}
    try:
        if not (user := users.get(request.POST.get(action, ""))):
            raise Refused("That person is no longer a member.")
        if action == "deactivate":
            deactivate(user, member.user)
            messages.success(request, f"{user.username} is signed out and cannot sign in. Their judgments stay.")
            return redirect("members", member.project.slug)
        link = public_link(request, (activate if action == "activate" else reset_link)(user, member.user))
    except Refused as error:
        messages.error(request, str(error))
        return redirect("members", member.project.slug)
    return _page(request, member, InvitationForm(), to=user.username, link=link, is_reset=True)


def _page(request: HttpRequest, member: Member, form: InvitationForm, **made: object) -> HttpResponse:
    project = member.project
    context = {
        "form": form,
        "made": made,
        "roles": Role,
        "members": project.members.select_related("user").order_by("-role", "user__username"),
        "invitations": project.invitations.filter(expires_at__gt=timezone.now()).order_by("username"),
    }
    return render(request, "accounts/members.html", context)


@needs(Role.LEAD)
@require_POST
def change_member(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    other = get_object_or_404(member.project.members, pk=member_id)
    role = {str(role.value): role for role in Role}.get(request.POST.get("role", ""))
    try:
        if "remove" in request.POST:
            change_role(other, None, member.user)
            messages.success(request, f"Removed {other.user.username}. Their judgments stay.")
        elif role:
            change_role(other, role, member.user)
            messages.success(request, f"{other.user.username} is now {role.label}.")
    except Refused as error:
        messages.error(request, str(error))
    still_leads = member.project.members.filter(user=member.user, role=Role.LEAD).exists()
    return redirect("members", member.project.slug) if still_leads else redirect("projects")


@needs(Role.LEAD)
@require_POST
def withdraw_invitation(request: HttpRequest, member: Member, invitation_id: int) -> HttpResponse:
    withdraw(member.project, get_object_or_404(member.project.invitations, pk=invitation_id), member.user)
    messages.success(request, "The link no longer works.")
    return redirect("members", member.project.slug)
