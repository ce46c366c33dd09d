"""The search engines, by the name that a ranker file gives them."""

from judging.rankers.algolia import Algolia
from judging.rankers.base import Engine
from judging.rankers.elasticsearch import Elasticsearch, OpenSearch
from judging.rankers.json_endpoint import JsonEndpoint
from judging.rankers.meilisearch import Meilisearch
from judging.rankers.postgresql import Postgresql
from judging.rankers.python import Python
from judging.rankers.solr import Solr
from judging.rankers.sql import Sql
from judging.rankers.sqlite_fts5 import SqliteFts5
from judging.rankers.typesense import Typesense
from judging.rankers.vespa import Vespa

_IN_ORDER: list[type[Engine]] = [
    SqliteFts5,
    Postgresql,
    Sql,
    Elasticsearch,
    OpenSearch,
    Solr,
    Meilisearch,
    Typesense,
    Algolia,
    Vespa,
    JsonEndpoint,
    Python,
]
ENGINES = {engine.kind: engine for engine in _IN_ORDER}
