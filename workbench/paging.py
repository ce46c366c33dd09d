"""What an address says: the page of a long list, a filter, and where to go back to."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme


def page_of(request: HttpRequest, rows: Any, size: int = 50) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def search_text(request: HttpRequest, name: str = "q") -> str:
    """A filter typed into the address. PostgreSQL cannot compare text with a NUL."""
    return request.GET.get(name, "").replace("\0", "").strip()[:500]


def way_back(request: HttpRequest) -> str:
    """The path on this site that the person came from, if the address names one."""
    back = request.GET.get("back", "")
    return back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else ""
