"""Giving people accounts and roles."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest

from workbench.accounts.models import Member, Project, Role, User
from workbench.errors import Refused


def valid_name(name: str) -> str:
    name = User.normalize_username(name.strip())
    try:
        return User._meta.get_field("username").clean(name, None)
    except ValidationError:
        raise Refused(f"'{name}' cannot be a user name. Use up to 150 letters, digits and @ . + - _") from None


@transaction.atomic
def add_member(project: Project, name: str, role: Role, password: str | None = None) -> Member:
    """Give an account a role, creating the account if it is new. A password replaces the account's own."""
    user = User.objects.named(valid_name(name)).first() or User(username=valid_name(name))
    if password == "" or (password is None and not user.pk):
        raise Refused(f"'{name}' needs a password. Pass it on standard input, with --password-stdin.")
    if password and not (user.pk and user.check_password(password)):
        user.set_password(password)
        user.save()
    return Member.objects.update_or_create(project=project, user=user, defaults={"role": role})[0]


@transaction.atomic
def change_role(member: Member, role: Role | None) -> None:
    """Change a member's role, or with None remove them. Their judgments stay."""
    leads = member.project.members.select_for_update().filter(role=Role.LEAD)
    if role != Role.LEAD and list(leads) == [member]:
        raise Refused("A project needs a lead. Make someone else lead first.")
    if role is None:
        member.delete()
    else:
        member.role = role
        member.save()


def attempted_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """The name that failed sign-ins are counted against, in one letter case since signing in ignores case."""
    return str((credentials or request.POST).get("username") or "").replace("\0", "").lower()[:150]
