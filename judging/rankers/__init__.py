"""The search engines, by the name that a ranker file gives them."""

from judging.rankers.base import Engine

ENGINES: dict[str, type[Engine]] = {}
