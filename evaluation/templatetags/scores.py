"""How templates write scores."""

from django import template

from evaluation.reporting import sentences

register = template.Library()
register.filter("signed", sentences.signed)


@register.filter
def score(number: float) -> str:
    return f"{number:.3f}"


@register.filter
def direction(number: float) -> str:
    return "level" if round(number, 3) == 0 else "up" if number > 0 else "down"


@register.filter
def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"
