"""The search engines, by the name that a ranker file gives them."""

from judging.connectors.rankers.algolia import Algolia
from judging.connectors.rankers.base import Engine
from judging.connectors.rankers.elasticsearch import Elasticsearch, OpenSearch
from judging.connectors.rankers.json_endpoint import JsonEndpoint
from judging.connectors.rankers.meilisearch import Meilisearch
from judging.connectors.rankers.postgresql import Postgresql
from judging.connectors.rankers.python import Python
from judging.connectors.rankers.solr import Solr
from judging.connectors.rankers.sql import Sql
from judging.connectors.rankers.sqlite_fts5 import SqliteFts5
from judging.connectors.rankers.typesense import Typesense
from judging.connectors.rankers.vespa import Vespa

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
