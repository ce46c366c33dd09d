"""The lead's list of members and invitations."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from workbench.accounts.access import needs
from workbench.accounts.invitations import invite
from workbench.accounts.members import change_role
from workbench.accounts.models import Member, Role
from workbench.errors import Refused
from workbench.forms import refusals_on


class InvitationForm(forms.Form):
    username = forms.CharField(
        label="User name", max_length=150, help_text="Grades imported under the same name become this person's."
    )
    role = forms.TypedChoiceField(choices=Role, coerce=int)


@needs(Role.LEAD)
def members(request: HttpRequest, member: Member) -> HttpResponse:
    project, invited = member.project, None
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            name = form.cleaned_data["username"]
            path = invite(project, name, Role(form.cleaned_data["role"]))
            link = settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
            invited, form = {"name": name, "link": link}, InvitationForm()
    context = {
        "form": form,
        "invited": invited,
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
            change_role(other, None)
            messages.success(request, f"Removed {other.user.username}. Their judgments stay.")
        elif role:
            change_role(other, role)
            messages.success(request, f"{other.user.username} is now {role.label}.")
    except Refused as error:
        messages.error(request, str(error))
    still_leads = member.project.members.filter(user=member.user, role=Role.LEAD).exists()
    return redirect("members", member.project.slug) if still_leads else redirect("projects")


@needs(Role.LEAD)
@require_POST
def withdraw_invitation(request: HttpRequest, member: Member, invitation_id: int) -> HttpResponse:
    get_object_or_404(member.project.invitations, pk=invitation_id).delete()
    messages.success(request, "The link no longer works.")
    return redirect("members", member.project.slug)
