"""Lists call a result what its card calls it."""

from django import template

from judging.domain.reviewing.cards import title_of

register = template.Library()
register.filter(title_of)
