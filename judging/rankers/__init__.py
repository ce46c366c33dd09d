"""The search engines, by the name that a ranker file gives them."""

from judging.rankers.base import Engine
from judging.rankers.json_endpoint import JsonEndpoint
from judging.rankers.sqlite_fts5 import SqliteFts5

ENGINES: dict[str, type[Engine]] = {engine.kind: engine for engine in (SqliteFts5, JsonEndpoint)}
