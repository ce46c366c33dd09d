"""The way into the API. Ninja, pydantic and the operations load at the first call, so that pages do without them."""

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.urls import path, re_path

from workbench.accounts.access import by_token, signed_in


@by_token
def api(request: HttpRequest, rest: str) -> HttpResponseBase:
    from workbench.api.serving import answer

    return answer(request, rest)


@signed_in
def _docs_page(request: HttpRequest) -> HttpResponseBase:
    from workbench.api.reference import page
    from workbench.api.serving import schema

    return page(request, schema())


def docs(request: HttpRequest) -> HttpResponseBase:
    """With no token it is a page like any other, and asks for a sign-in."""
    return api(request, "docs") if "Authorization" in request.headers else _docs_page(request)


docs.access = _docs_page.access  # type: ignore[attr-defined]

urlpatterns = [path("docs", docs, name="api-docs"), re_path(r"^(?P<rest>[\s\S]*)\Z", api, name="api")]
