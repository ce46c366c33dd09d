"""Opening an engine as a ranker file would, and what each search server answers."""

from contextlib import contextmanager

from judging.connectors.rankers import ENGINES
from judging.connectors.rankers.base import Frozen, Request
from workbench.reach import Reach

LOOPBACK = Reach(("127.0.0.1",))
AWKWARD = """a&b=c #d +e %41 %s "f" 'g' \\h ${x:y} {!lucene}*:* {{role}} :query $1 ;-- ../ é 日本 🙂"""

RECORDS = [
    {"id": "007", "url": "https://docs.example.org/a#top", "title": "First", "text": "One."},
    {"id": 2, "url": "https://docs.example.org/b", "title": "Second", "text": "Two."},
]
SHARDS = {"total": 2, "successful": 2, "skipped": 0, "failed": 0}
SETTINGS = {
    "elasticsearch": {"index": "docs"},
    "opensearch": {"index": "docs"},
    "solr": {"collection": "docs"},
    "meilisearch": {"index": "docs"},
    "typesense": {"collection": "docs"},
    "algolia": {"application_id": "APP1", "index": "docs"},
    "vespa": {},
    "json": {"body": {"q": "{{query}}", "n": "{{depth}}"}},
}


def whole_reply(kind, records=RECORDS):
    def renamed(key):
        return [{key if name == "id" else name: value for name, value in each.items()} for each in records]

    lucene = [{"_index": "docs", "_id": each.get("id"), "_source": each} for each in records]
    return {
        "elasticsearch": {"timed_out": False, "_shards": SHARDS, "hits": {"hits": lucene}},
        "solr": {"responseHeader": {"status": 0}, "response": {"numFound": len(records), "docs": records}},
        "meilisearch": {"hits": records, "processingTimeMs": 2},
        "typesense": {"found": len(records), "search_cutoff": False, "hits": [{"document": each} for each in records]},
        "algolia": {"hits": renamed("objectID"), "nbHits": len(records), "exhaustive": {"typo": True}},
        "vespa": {
            "root": {
                "coverage": {"coverage": 100, "full": True},
                "children": [{"id": "index:docs/0/1", "fields": each} for each in renamed("documentid")],
            }
        },
        "json": {"results": records},
    }[kind.replace("opensearch", "elasticsearch")]


@contextmanager
def opened(kind, snapshot=None, secret="", reach=LOOPBACK, **settings):
    with ENGINES[kind](ENGINES[kind].checked(settings), secret, reach) as engine:
        engine.prepare(snapshot)
        yield engine


def ask(kind, mock, query="backup", reader=None, depth=10, **settings):
    with opened(kind, **{"url": mock.url} | SETTINGS[kind] | settings) as engine:
        return engine.search(Request(query, reader or {}, depth))


def docs(engine, query, depth=10, **reader):
    return [hit.doc for hit in engine.search(Request(query, reader, depth)).hits]


def frozen(sections, cache, digest="one", database=None, reads=None):
    """`reads` gains an item each time the sections are read."""

    def read():
        if reads is not None:
            reads.append(digest)
        return iter(sections)

    return Frozen(digest, sorted({name for each in sections for name in each.fields}), read, cache, database)
