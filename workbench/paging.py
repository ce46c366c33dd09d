"""Cutting long lists into pages."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest


def page_of(request: HttpRequest, rows: Any, size: int = 50) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def search_text(request: HttpRequest, name: str = "q") -> str:
    """A filter typed into the address. PostgreSQL cannot compare text with a NUL."""
    return request.GET.get(name, "").replace("\0", "").strip()[:500]
