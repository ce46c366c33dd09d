"""How templates write the values of a decision record, which is JSON."""

from datetime import datetime

from django import template
from django.utils.safestring import SafeString

from workbench.templatetags.dates import moment

register = template.Library()


@register.filter
def recorded_moment(text: str) -> SafeString:
    return moment(datetime.fromisoformat(text))
