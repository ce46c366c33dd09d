import os
from urllib.parse import urlsplit

import psycopg
import pytest

from judging.connectors.sources import postgresql
from tests.install import new_database
from tests.mocks import MockServer, Response
from tests.snapshots.making import freeze, frozen, texts
from workbench.jobs.progress import Progress


@pytest.fixture(scope="module")
def database():
    if not os.environ.get("WORKBENCH_TEST_POSTGRES"):
        pytest.skip("set WORKBENCH_TEST_POSTGRES to the URL of a PostgreSQL server that tests may use")
    with new_database(os.environ["WORKBENCH_TEST_POSTGRES"]) as url, psycopg.connect(url, autocommit=True) as own:
        own.execute("CREATE TABLE pages AS SELECT n AS id, 'Old ' || n AS body FROM generate_series(1, 3) AS n")
        parts = urlsplit(url)
        address = f"postgresql://{parts.hostname}:{parts.port or 5432}{parts.path}"
        yield own, {"url": address, "user": parts.username, "secret": parts.password or ""}


def test_a_query_gives_documents_with_exact_ids_and_other_columns_as_fields(project, database):
    sql = (
        "SELECT '007' AS id, 'Ünï' AS title, E'100%\\nsure' AS text, 1.10 AS price, ARRAY['a','b'] AS tags, NULL AS n;"
    )
    freeze(project, "postgresql", sql=sql, **database[1])
    document = frozen(project)["007"]
    assert (document.title, document.text, document.fields) == ("Ünï", "100%\nsure", {"price": "1.10", "tags": "a, b"})


def test_rows_that_change_while_they_are_read_are_frozen_as_they_first_stood(project, database, monkeypatch):
    own, settings = database
    monkeypatch.setattr(postgresql, "ROWS_AT_ONCE", 1)
    report = Progress.report

    def meddling(self, stage, done=0, total=0):
        if (stage, done) == ("Reading rows", 1):
            own.execute("UPDATE pages SET body = 'New'")
        report(self, stage, done, total)

    monkeypatch.setattr(Progress, "report", meddling)
    freeze(project, "postgresql", sql="SELECT * FROM pages -- all", **settings)
    assert texts(project) == {"1": "Old 1", "2": "Old 2", "3": "Old 3"}
    assert own.execute("SELECT DISTINCT body FROM pages").fetchall() == [("New",)]


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT id, 1 / (3 - id) AS text FROM pages", "division by zero"),
        ("SELECT 1 AS id, id AS text FROM pages", "Row 2: the document “1” is also in row 1"),
        ("SELECT * FROM pages WHERE false", "no documents"),
        ("SELECT * FROM pages FOR UPDATE", "read-only"),
        ("SELECT body FROM pages", "id"),
    ],
)
def test_a_query_that_fails_in_any_row_freezes_nothing(project, database, sql, cause):
    assert cause in freeze(project, "postgresql", sql=sql, **database[1]).summary
    assert not project.snapshots.exists()


def batch(*ids, **changes):
    stored = {"body": "Ignored", "id": "own", "vector": [0.5] * 64}
    hits = [{"_id": n, "_source": stored | {"meta": {"text": f"Text {n}"}}} for n in ids]
    shards = {"total": 2, "successful": 2, "failed": 0}
    return {"_scroll_id": "s", "_shards": shards, "hits": {"total": {"value": 3}, "hits": hits}} | changes


def scroll(project, *replies, **settings):
    waiting = list(replies)
    with MockServer(lambda received: {} if received.method == "DELETE" else waiting.pop(0)) as mock:
        job = freeze(project, "elasticsearch", url=mock.url, index="docs", text_field="meta.text", **settings)
    return job, mock.received


def test_an_index_is_scrolled_to_its_end_and_the_scroll_is_closed(project):
    job, received = scroll(project, batch("a", "b"), batch("c", terminated_early=True), batch(), secret="the-key")
    assert texts(project) == {"a": "Text a", "b": "Text b", "c": "Text c"}
    assert frozen(project)["a"].fields.keys() == {"_source.body", "_source.id", "meta"}
    assert [each.method for each in received] == ["POST", "POST", "POST", "DELETE"]
    assert received[0].headers["Authorization"] == "ApiKey the-key"
    assert "No document has the title field 'title'." in job.notes


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (batch("c", _shards={"total": 2, "successful": 1, "failed": 0}), "1 of 2 shards"),
        (batch("c", timed_out=True), "timed out"),
        (batch("c", _clusters={"skipped": 1}), "cluster did not answer"),
        (batch(), "2 documents of 3"),
        (Response("Bad key the-key", 503), "503: Bad key [hidden]"),
        ({"acknowledged": True}, "not a search result"),
    ],
    ids=["shard", "time", "cluster", "short", "error", "other"],
)
def test_any_partial_reply_from_an_index_freezes_nothing(project, second, cause):
    job, received = scroll(project, batch("a", "b"), second, batch(), secret="the-key")
    assert cause in job.summary
    assert (project.snapshots.count(), received[-1].method) == (0, "DELETE")
