"""Whose call it is, and whether their role allows it."""

from django.http import HttpRequest

from workbench.accounts.access import membership
from workbench.accounts.models import Member, Role, User
from workbench.accounts.tokens import bearer_of
from workbench.api.errors import Problem

NO_TOKEN = "Send a token as 'Authorization: Bearer TOKEN'. Make one under API tokens in the account menu."


def caller(request: HttpRequest) -> User:
    scheme, _, secret = request.headers.get("Authorization", "").strip().partition(" ")
    if scheme.lower() != "bearer" or not secret:
        raise Problem(401, "unauthorized", NO_TOKEN)
    if not (user := bearer_of(secret.strip())):
        raise Problem(401, "unauthorized", "The token is unknown or revoked, or its account is inactive.")
    return user


def admitted(user: User, slug: str, role: Role) -> Member:
    if not (member := membership(user, slug)):
        raise Problem(404, "not_found", f"You are in no project '{slug}'. GET /api/v1/projects lists yours.")
    if member.role < role:
        raise Problem(403, "forbidden", f"This is for the project's {role.label}s. You are {Role(member.role).label}.")
    return member
