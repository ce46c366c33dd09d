"""Links between a project's pages."""

from functools import lru_cache

from django import template
from django.template import RequestContext
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

register = template.Library()


@register.simple_tag(takes_context=True)
def page_link(context: RequestContext, name: str, label: str, beneath: str = "") -> SafeString:
    """A link that is marked as current on its own page, and on the pages named in `beneath`."""
    match = context.request.resolver_match
    assert match
    return _link(name, match.kwargs["slug"], label, match.url_name in (name, *beneath.split()))


@lru_cache(maxsize=4096)
def _link(name: str, slug: str, label: str, is_current: bool) -> SafeString:
    current = "true" if is_current else "false"
    return format_html('<a href="{}" aria-current="{}">{}</a>', reverse(name, args=[slug]), current, label)
