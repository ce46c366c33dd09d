"""The sampling records beside a live report's groups."""

from typing import Any

from django import template

from evaluation.models import Comparison
from evaluation.reporting.report import Report
from evaluation.scoring.measures import weight_of
from judging.domain.tasks.samples import Origin, origins

register = template.Library()


@register.simple_tag
def sampled_groups(comparison: Comparison, report: Report) -> list[tuple[Origin, float]]:
    """Each drawn group that the report shows, with its share of the headline's weight."""
    weighting = report["policy"]["weighting"]

    def weight(rows: list[dict[str, Any]]) -> float:
        return sum(weight_of(weighting, len(row["queries"]), row["volume"]) for row in rows)

    shown, whole = {row["group"] for row in report["groups"]}, weight(report["tasks"])
    return [
        (origin, whole and weight([row for row in report["tasks"] if origin.group in row["groups"]]) / whole)
        for origin in origins(comparison.project)
        if origin.group in shown
    ]
