"""How templates write amounts of traffic."""

from django import template

from judging.domain.tasks.samples import share_text

register = template.Library()
register.filter("share", share_text)


@register.filter
def searches(number: float) -> str:
    """A log may give fractions, such as daily averages."""
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"
