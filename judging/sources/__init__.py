"""The places that a snapshot can be frozen from, by the name that a file gives them."""

from judging.sources.base import Source

SOURCES: dict[str, type[Source]] = {}
