import time

import pytest

from tests.engines import library, servers
from tests.engines.library import DOCUMENTS, QUERIES, url_of
from tests.engines.servers import KEY
from tests.rankers.asking import AWKWARD, docs, opened
from workbench.reach import CallFailed


@pytest.fixture(scope="module")
def server():
    with servers.meilisearch() as client:
        for index, cap in (("docs", 1000), ("capped", 5)):
            settings = {"filterableAttributes": ["version"], "pagination": {"maxTotalHits": cap}}
            client.patch(f"/indexes/{index}/settings", json=settings).raise_for_status()
            task = client.post(f"/indexes/{index}/documents", json=DOCUMENTS).json()["taskUid"]
            while (status := client.get(f"/tasks/{task}").json()["status"]) in ("enqueued", "processing"):
                time.sleep(0.1)
            assert status == "succeeded"
        yield client


def test_a_capture_holds_what_the_server_returns_and_can_freeze_its_fields(server, install, tmp_path):
    library.set_up(install, tmp_path, with_corpus=False)
    install.environment["SEARCH_KEY"] = KEY
    settings = f'engine = "meilisearch"\nurl = "{url_of(server)}"\nindex = "docs"\nsecret_env = "SEARCH_KEY"'
    lists = library.capture(install, tmp_path, "meili", settings, "--freeze")
    for task, query in QUERIES.items():
        direct = server.post("/indexes/docs/search", json={"q": query, "limit": 10}).json()["hits"]
        assert lists[task] == [each["id"] for each in direct] != []
    assert install.json("status", "docs")["documents"] == len({doc for hits in lists.values() for doc in hits})


def test_a_reader_condition_filters_and_cannot_rewrite_the_filter(server):
    parameters = {"filter": ["version = {{version}}"]}
    with opened("meilisearch", url=url_of(server), index="docs", secret=KEY, parameters=parameters) as engine:
        assert {int(doc) % 2 for doc in docs(engine, "backup", version="2")} == {1}
        assert {int(doc) % 2 for doc in docs(engine, "backup", depth=60)} == {0, 1}
        assert docs(engine, "backup", version='1" OR version = "2') == docs(engine, "zebra " + AWKWARD) == []


@pytest.mark.parametrize(
    ("index", "key", "cause"), [("capped", KEY, "maxTotalHits ends it at 5"), ("docs", "wrong", "403")]
)
def test_a_capped_index_or_a_wrong_key_is_a_failure(server, index, key, cause):
    with (
        opened("meilisearch", url=url_of(server), index=index, secret=key) as engine,
        pytest.raises(CallFailed, match=cause),
    ):
        docs(engine, "backup")
