"""What an address says: the page of a long list, a filter, and where to go back to."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme

MANY = 1000


def page_of(request: HttpRequest, rows: Any, size: int = 50) -> Page:
    page = Paginator(rows, size).get_page(request.GET.get("page"))
    if page.paginator.count > MANY and isinstance(rows, QuerySet) and not rows.query.values_select:
        # Sorting whole rows and their joins, to show a few, takes several times as long as sorting their keys.
        keys = list(rows.values_list("pk", flat=True)[page.start_index() - 1 : page.end_index()])
        found = rows.order_by().in_bulk(keys)
        page.object_list = [found[key] for key in keys if key in found]
    return page


def search_text(request: HttpRequest, name: str = "q") -> str:
    """A filter typed into the address. PostgreSQL cannot compare text with a NUL."""
    return request.GET.get(name, "").replace("\0", "").strip()[:500]


def way_back(request: HttpRequest, name: str = "back") -> str:
    """The path on this site that the person came from, if the address names one."""
    back = request.GET.get(name, "")
    return back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else ""
