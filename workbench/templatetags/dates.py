"""How pages write a time."""

from datetime import UTC, datetime

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

register = template.Library()


@register.filter
def moment(time: datetime) -> SafeString:
    time = time.astimezone(UTC)
    text = f"{time.day} {time:%b %Y, %H:%M} UTC"
    return format_html('<time datetime="{}">{}</time>', time.isoformat(timespec="seconds"), text)
