"""What a lead's pages say of the project's other comparisons."""

from django import template

from evaluation.models import Comparison

register = template.Library()
MOST_NAMED = 3


@register.filter
def also_judged(comparison: Comparison) -> list[Comparison]:
    """The earlier ones that nobody has signed or stopped, whose results therefore still reach the reviewers."""
    earlier = comparison.project.comparisons.filter(pk__lt=comparison.pk, pool__is_open=True, decisions=None)
    others = earlier.exclude(pool=comparison.pool_id).select_related("baseline", "candidate")
    return list(others.order_by("-id")[:MOST_NAMED])
