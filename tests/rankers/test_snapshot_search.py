"""The two engines that search a snapshot."""

import secrets
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from judging.connectors.rankers.base import Request, Section
from judging.connectors.rankers.snapshot_search import KEPT_INDEXES
from tests.rankers.asking import AWKWARD, docs, frozen, opened
from workbench.errors import Refused

SECTIONS = [
    Section("titled", "top", "Invoices", "Open the billing page and choose a month.", {"version": "1"}),
    Section("worded", "", "Tax", "Each invoice shows tax, and an old invoice keeps its rate.", {"version": "2"}),
    Section("tagged", "", "Receipts", "Ask for a copy each month.", {"my tags": "invoice"}),
    *(Section(doc, "", "Same", "Equal words.", {}) for doc in ("b", "a", "B")),
]


@pytest.fixture(params=["sqlite-fts5", "postgresql"])
def kind(request):
    return request.param


@pytest.fixture
def snapshot(request, kind, tmp_path):
    own = conninfo_to_dict(request.getfixturevalue("database")) if kind == "postgresql" else None
    prefix = secrets.token_hex()
    return lambda digest="", reads=None: frozen(SECTIONS, tmp_path / "cache", prefix + digest, own, reads)


on_postgresql = pytest.mark.parametrize("kind", ["postgresql"])


@pytest.mark.parametrize(
    ("weights", "expected"),
    [
        ("title=20", ["titled", "worded"]),
        ("text=20", ["worded", "titled"]),
        ("my tags=50, title=5", ["tagged", "titled", "worded"]),
    ],
)
def test_weights_decide_the_order_and_which_fields_are_searched(kind, snapshot, weights, expected):
    with opened(kind, snapshot(), weights=weights) as engine:
        assert docs(engine, "invoice") == expected
        assert docs(engine, "invoice", depth=1) == expected[:1]


def test_ties_fall_to_the_id_and_a_hit_has_its_anchor_and_a_plain_snippet(kind, snapshot):
    with opened(kind, snapshot()) as engine:
        assert docs(engine, "equal") == ["B", "a", "b"]
        [hit] = engine.search(Request("billing", {}, 5)).hits
    assert (hit.anchor, hit.title) == ("top", "Invoices")
    assert "Open the billing page" in hit.snippet


def test_awkward_text_is_only_text(kind, snapshot):
    with opened(kind, snapshot()) as engine:
        assert docs(engine, AWKWARD.replace("a&", "")) == docs(engine, "?!") == []


def test_a_restriction_keeps_documents_with_that_value_or_with_none(kind, snapshot):
    with opened(kind, snapshot(), restrict="version={{version}}") as engine:
        assert set(docs(engine, "month")) == set(docs(engine, "month", version="1")) == {"titled", "tagged"}
        assert docs(engine, "month", version="2") == ["tagged"]
    with opened(kind, snapshot(), restrict={"version": "{{filters.v}}"}) as engine:
        assert docs(engine, "invoice", filters='{"v":[2,3]}') == ["worded"]


def test_a_field_that_the_snapshot_lacks_is_refused(kind, snapshot):
    with (
        pytest.raises(Refused, match=r"no field 'body'. It has title, text, my tags"),
        opened(kind, snapshot(), weights="body=2"),
    ):
        pass


def test_the_index_is_built_once_however_many_start_together(kind, snapshot):
    reads = []

    def search(weight):
        with opened(kind, snapshot(reads=reads), weights={"title": weight}) as engine:
            return docs(engine, "invoice")

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(search, [20, 30, 40, 50])) == [["titled", "worded"]] * 4
    assert len(reads) == 1


def test_old_indexes_are_dropped_without_harm_to_one_in_use(kind, snapshot):
    reads = []
    with opened(kind, snapshot("busy")) as busy:
        for digest in ["old", *map(str, range(KEPT_INDEXES)), str(KEPT_INDEXES - 1), "old"]:
            with opened(kind, snapshot(digest, reads)):
                pass
        assert docs(busy, "billing") == ["titled"]
    assert len(reads) == KEPT_INDEXES + 2


def test_a_build_that_fails_leaves_nothing_to_be_mistaken_for_an_index(kind, snapshot):
    def broken():
        yield SECTIONS[0]
        raise Refused("Cancelled.")

    whole = snapshot()
    with pytest.raises(Refused, match="Cancelled"), opened(kind, replace(whole, sections=broken)):
        pass
    with opened(kind, whole) as engine:
        assert docs(engine, "tax") == ["worded"]


def test_the_cache_may_be_damaged_or_emptied(tmp_path):
    snapshot = frozen(SECTIONS, tmp_path / "cache")
    with opened("sqlite-fts5", snapshot):
        [path] = tmp_path.rglob("*.sqlite3")
    path.write_bytes(b"not an index" * 100)
    with opened("sqlite-fts5", snapshot) as engine:
        shutil.rmtree(tmp_path / "cache")
        assert docs(engine, "tax") == ["worded"]


@on_postgresql
@pytest.mark.parametrize("function", ["ts_rank", "ts_rank_cd"])
@pytest.mark.parametrize("normalisation", [0, 2])
def test_the_order_is_that_of_the_same_search_written_by_hand(database, snapshot, function, normalisation):
    query = "invoice or month or equal"
    with psycopg.connect(database) as connection:
        by_hand = f"""
            SELECT {function}('{{0, 0, 0.25, 1}}',
                setweight(to_tsvector('english', %s), 'A') || setweight(to_tsvector('english', %s), 'B'),
                websearch_to_tsquery('english', %s), {normalisation})
        """
        scores = {
            each.doc: connection.execute(by_hand, [each.title, each.text, query]).fetchone()[0] for each in SECTIONS
        }
    with opened("postgresql", snapshot(), weights="title=4", function=function, normalisation=normalisation) as engine:
        assert docs(engine, query) == sorted(scores, key=lambda doc: (-scores[doc], doc))


@on_postgresql
def test_the_dictionary_decides_on_stemming_and_an_unknown_one_is_refused(snapshot):
    with opened("postgresql", snapshot(), dictionary="simple") as engine:
        assert docs(engine, "invoices") == ["titled"]
    with pytest.raises(Refused, match=r"no 'elvish'.*english"), opened("postgresql", snapshot(), dictionary="elvish"):
        pass


def test_on_sqlite_the_postgresql_engine_says_that_it_needs_a_server(tmp_path):
    with (
        pytest.raises(Refused, match="address of a PostgreSQL server"),
        opened("postgresql", frozen(SECTIONS, tmp_path)),
    ):
        pass


def test_on_another_server_a_role_that_may_create_nothing_uses_a_temporary_table(database, login, tmp_path):
    role = f"guest_{secrets.token_hex(4)}"
    with psycopg.connect(database, autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {role} LOGIN PASSWORD 'guest'")
        try:
            for each in (login, login | {"user": role, "secret": "guest"}):
                with opened("postgresql", frozen(SECTIONS, tmp_path), **each) as engine:
                    assert docs(engine, "tax") == ["worded"]
        finally:
            admin.execute(f"DROP OWNED BY {role}; DROP ROLE {role}")
