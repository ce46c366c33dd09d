"""The places that a snapshot can be frozen from, by the name that a file gives them."""

from judging.sources.base import Source
from judging.sources.crawl import Crawl
from judging.sources.elasticsearch import Elasticsearch, OpenSearch
from judging.sources.postgresql import PostgreSQL
from judging.sources.sitemap import Sitemap

SOURCES: dict[str, type[Source]] = {each.kind: each for each in (Sitemap, Crawl, PostgreSQL, Elasticsearch, OpenSearch)}
