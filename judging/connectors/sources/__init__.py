"""The places that a snapshot can be frozen from, by the name that a file gives them."""

from judging.connectors.sources.base import Source
from judging.connectors.sources.crawl import Crawl
from judging.connectors.sources.elasticsearch import Elasticsearch, OpenSearch
from judging.connectors.sources.postgresql import PostgreSQL
from judging.connectors.sources.sitemap import Sitemap

SOURCES: dict[str, type[Source]] = {each.kind: each for each in (Sitemap, Crawl, PostgreSQL, Elasticsearch, OpenSearch)}
