"""How templates write the logs' figures and the steps of an observation."""

from typing import Any

from django import template

from evaluation.domain.evidence.observing import STEPS
from evaluation.reporting import traffic

register = template.Library()
for function in (traffic.written, traffic.written_change):
    register.filter(function.__name__, function)


@register.filter
def figures(row: dict[str, Any]) -> list[tuple[str, str, Any]]:
    return [(figure, label, row[figure]) for figure, label in traffic.LABELS.items()]


@register.filter
def steps(said: dict[str, Any]) -> list[tuple[str, Any]]:
    return [(label, said[step]) for step, label in STEPS.items()]


@register.filter
def whole(number: float) -> str:
    """A log that is already counted may give fractions."""
    return f"{number:,.0f}"


@register.filter
def has(row: dict[str, Any], figure: str) -> bool:
    return bool(row[figure])
