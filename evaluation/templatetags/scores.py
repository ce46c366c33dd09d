"""How templates write and draw the parts of a report."""

from typing import Any
from urllib.parse import urlencode

from django import template
from django.template import Context
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from evaluation.reporting import charts, outlook, sentences, text

register = template.Library()
for function in (
    sentences.signed,
    text.definitions,
    charts.gains_and_losses,
    charts.whisker,
    outlook.chance_of,
    outlook.work_of,
    outlook.outlook_sentence,
):
    register.filter(function.__name__, function)


@register.filter
def score(number: float) -> str:
    return f"{number:.3f}"


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


@register.filter
def direction(number: float) -> str:
    return "level" if round(number, 3) == 0 else "up" if number > 0 else "down"


@register.filter
def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


@register.filter
def ungraded(counts: dict[str, int]) -> int:
    return sum(counts.values()) - counts["disputed"]


@register.filter
def present(counts: dict[str, int]) -> list[tuple[str, int]]:
    return [(state, n) for state, n in counts.items() if n]


@register.filter
def is_blank(report: dict[str, Any]) -> bool:
    """Whether nothing in the two windows has a grade. The open counts take in the sealed tasks; the windows do not."""
    without = report["open"]["unjudged"] + report["open"]["stale"] - report["holdout"]["open"]
    return 0 < report["window_items"] <= without


@register.filter
def move(result: dict[str, Any], side: str) -> str:
    """How a result's rank compares with its rank in the other list."""
    rank, other = result["rank"], result["other_rank"]
    if other is None:
        return "dropped" if side == "baseline" else "new"
    if rank == other:
        return ""
    return f"now {other}" if side == "baseline" else f"{'▲' if rank < other else '▼'} from {other}"


@register.simple_tag(takes_context=True)
def task_link(context: Context, case_id: str, label: str) -> SafeString:
    """The label, linked to the task's two lists where the report is a live one."""
    if not (comparison := context.get("comparison")):
        return format_html("<bdi>{}</bdi>", label)
    policy = context["request"].GET.get("policy")
    query = urlencode({"task": case_id} | ({"policy": policy} if policy else {}))
    path = reverse("report-task", args=[context["slug"], comparison.pk])
    return format_html('<a href="{}?{}"><bdi>{}</bdi></a>', path, query, label)


@register.filter
def open_rules(report: dict[str, Any]) -> list[str]:
    return [name for name, rule in report["rules"].items() if rule["result"] == "open"]
