"""Who may open a view. Every view states its rule with one of these decorators, and a test checks that it does."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase

from workbench.accounts.models import Member, Role, User
from workbench.bulk import prepared

View = Callable[..., HttpResponseBase]


def public(view: View) -> View:
    return _stating("public", view)


def signed_in(view: View) -> View:
    return _stating("signed in", _private(view))


def needs(role: Role, *, related: tuple[str, ...] = ()) -> Callable[[View], View]:
    """Let in members with at least this role, and call the view with the member in place of the slug."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, slug: str, **arguments: Any) -> HttpResponseBase:
            user = user_of(request)
            member = next(iter(_memberships(user.pk, slug, related=related)), None)
            if member is None:
                raise Http404
            member.user = user
            request.member = member  # type: ignore[attr-defined]
            if member.role < role:
                raise PermissionDenied(f"This page is for the project's {role.label}s.")
            return view(request, member, **arguments)

        return _stating(role, _private(guarded))

    return decorate


@prepared
def _memberships(user: int, slug: str, *, related: tuple[str, ...]) -> QuerySet[Member]:
    return Member.objects.select_related("project", *related).filter(user=user, project__slug=slug)


def user_of(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user


def _private(view: View) -> View:
    @wraps(view)
    def uncached(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        response = view(request, **arguments)
        response["Cache-Control"] = "private, no-store"
        return response

    return login_required(uncached)


def _stating(rule: Role | str, view: View) -> View:
    view.access = rule  # type: ignore[attr-defined]
    return view
