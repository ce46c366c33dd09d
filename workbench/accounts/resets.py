"""Giving an account back to its owner by a link that works once, and closing an account."""

import secrets
from datetime import timedelta

from axes.utils import reset as end_pause
from django.db import transaction
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from workbench.accounts.audit import note
from workbench.accounts.models import Invitation, Project, Reset, Role, User
from workbench.accounts.pausing import counted_as
from workbench.accounts.tokens import digest_of
from workbench.errors import Refused

LIFETIME = timedelta(hours=24)


@transaction.atomic
def reset_link(user: User, by: User | None = None) -> str:
    """The path of a new link, which replaces any earlier one. `by` is a lead, or None for the operator."""
    if obstacle := _obstacle(user, by):
        raise Refused(obstacle)
    token = secrets.token_urlsafe(32)
    details = {"digest": digest_of(token), "password_digest": digest_of(user.password), "made_by": by}
    Reset.objects.update_or_create(user=user, defaults=details | {"expires_at": timezone.now() + LIFETIME})
    note_everywhere(user, by, f"Made a reset link for {user.username}.")
    return reverse("reset", args=[token])


def find_reset(token: str) -> Reset | None:
    """Its maker must still be entitled to it, since the account may have joined other projects meanwhile."""
    live = Reset.objects.filter(digest=digest_of(token), expires_at__gt=timezone.now())
    reset = live.select_related("user", "made_by").first()
    if reset and reset.password_digest == digest_of(reset.user.password) and not _obstacle(reset.user, reset.made_by):
        return reset
    return None


@transaction.atomic
def use_reset(token: str, password: str | None) -> User:
    """Hand the account to the link's holder alone. With no password, the caller gives it another way in."""
    reset = find_reset(token)
    if not reset or not Reset.objects.filter(digest=reset.digest).delete()[0]:
        raise Refused("This link no longer works. Ask for a new one.")
    user = reset.user
    _shut_everyone_out(user, password)
    end_pause(username=counted_as(user.username))
    maker = reset.made_by.username if reset.made_by else "the operator"
    note_everywhere(user, user, f"Used the reset link that {maker} made for {user.username}.")
    return user


@transaction.atomic
def deactivate(user: User, by: User | None = None) -> None:
    """Their roles and judgments stay. `by` is a lead, or None for the operator."""
    if by == user:
        raise Refused("That is your own account. Ask another lead to deactivate it.")
    if obstacle := _out_of_reach(user, by, "deactivate"):
        raise Refused(obstacle)
    if user.is_active:
        user.is_active = False
        user.save(update_fields=["is_active"])
        _shut_everyone_out(user, None)
        note_everywhere(user, by, f"Deactivated the account of {user.username}.")


@transaction.atomic
def activate(user: User, by: User | None = None) -> str:
    """The path of a reset link, since nothing that opened the account before does now."""
    if obstacle := _out_of_reach(user, by, "activate"):
        raise Refused(obstacle)
    if user.is_active:
        raise Refused(f"'{user.username}' is already active. 'workbench user reset' makes a reset link.")
    user.is_active = True
    user.save(update_fields=["is_active"])
    note_everywhere(user, by, f"Activated the account of {user.username}.")
    return reset_link(user, by)


def note_everywhere(user: User, by: User | None, detail: str) -> None:
    for project in Project.objects.filter(members__user=user):
        note(project, by, "membership", detail)


def _obstacle(user: User, by: User | None) -> str | None:
    """A lead could follow the link themselves, so it must open nothing that they cannot open already."""
    if not user.is_active:
        return f"'{user.username}' is deactivated. The operator can undo that with 'workbench user activate'."
    if by == user:
        return "That is your own account. Change its password from the menu under your name."
    return _out_of_reach(user, by, "reset")


def _out_of_reach(user: User, by: User | None, action: str) -> str | None:
    """A lead has a say over an account only if they lead every project that it is in."""
    if by is None:
        return None
    led = set(by.memberships.filter(role=Role.LEAD).values_list("project", flat=True))
    theirs = set(user.memberships.values_list("project", flat=True))
    if user.is_superuser or not (by.is_active and theirs and theirs <= led):
        return (
            f"The account '{user.username}' reaches beyond the projects that you lead. "
            f"Ask the operator to run 'workbench user {action} {user.username}'."
        )
    return None


def _shut_everyone_out(user: User, password: str | None) -> None:
    """Whoever held the account may have left themselves a way back. Sessions end with the password's hash."""
    user.set_password(password)
    user.save(update_fields=["password"])
    user.tokens.all().delete()
    user.identities.all().delete()
    Reset.objects.filter(Q(user=user) | Q(made_by=user)).delete()
    Invitation.objects.filter(made_by=user).delete()
