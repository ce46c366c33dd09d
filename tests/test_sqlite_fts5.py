import sqlite3

import pytest

from judging.connectors.rankers.base import Section
from judging.connectors.rankers.sqlite_fts5 import SNIPPET_WORDS
from judging.formats.records import Hit
from tests.demo_ranking import index_of

EVEN = {"title": 1.0, "text": 1.0}
SECTIONS = [
    Section("billing", "pdf", "Invoices", "Open the billing page and choose a month.", {}),
    Section("tax", "", "Tax", "Each invoice shows tax, and an old invoice keeps its rate.", {}),
    Section("007", "menu", "Café", "Do not sit near the door.", {}),
    Section("errors", "e401", "E401", "The key is unknown.", {}),
    Section("hindi", "", "हिन्दी", "भाषा", {}),
    Section("river", "", "नदी", "दिन", {}),
]


@pytest.fixture
def index():
    with index_of(iter(SECTIONS)) as index:
        yield index


def docs(index, query, weights=EVEN, depth=10):
    return [hit.doc for hit in index.search(query, weights=weights, depth=depth)]


def test_a_hit_carries_its_destination_title_and_unmarked_snippet(index):
    assert index.search("door", weights=EVEN, depth=10) == [
        Hit(doc="007", anchor="menu", title="Café", snippet="Do not sit near the door.")
    ]


def test_weights_decide_between_a_title_and_a_text_match(index):
    assert docs(index, "invoice") == ["tax", "billing"]
    assert docs(index, "invoice", {"title": 5, "text": 1}) == ["billing", "tax"]
    assert docs(index, "invoice", {"title": 1, "text": 0.1}) == ["billing", "tax"]


def test_a_field_left_out_has_weight_one(index):
    assert docs(index, "invoice", {}) == ["tax", "billing"]


def test_any_word_matches_and_more_words_rank_higher(index):
    assert docs(index, "month door sit zebra") == ["007", "billing"]


def test_a_repeated_word_counts_once(index):
    assert docs(index, "door Door DOOR billing month") == ["billing", "007"]


@pytest.mark.parametrize("query", ["CAFE", "cafés", "cafe\u0301s", "sitting"])
def test_case_accents_and_endings_make_no_difference(index, query):
    assert docs(index, query) == ["007"]


def test_combining_marks_do_not_split_a_word(index):
    assert docs(index, "हिन्दी") == ["hindi"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("NOT", {"007"}),
        ("NEAR(", {"007"}),
        ("door NOT sit", {"007"}),
        ("door AND unknown", {"007", "errors", "billing", "tax"}),
        ("title:door", {"007"}),
        ('"door', {"007"}),
        ("-door", {"007"}),
        ("^door", {"007"}),
        ("doo*", set()),
        ("door\0\ud800", {"007"}),
        ("unknown_door", {"007", "errors"}),
    ],
)
def test_query_syntax_is_read_as_plain_words(index, query, expected):
    assert set(docs(index, query)) == expected


@pytest.mark.parametrize("query", ["", "  ", '"', "*", "?!", "\u0301", "zebra"])
def test_a_query_with_no_known_word_has_no_results(index, query):
    assert docs(index, query) == []


def test_ids_and_anchors_are_not_searched(index):
    assert docs(index, "007 pdf errors") == []


def test_depth_keeps_the_best(index):
    assert docs(index, "invoice", depth=1) == ["tax"]


def test_ties_do_not_depend_on_the_order_of_the_corpus():
    places = [("a", ""), ("a", "x"), ("b", "")]
    for order in (places, places[::-1]):
        with index_of(Section(doc, anchor, "Same", "words", {}) for doc, anchor in order) as index:
            assert [(hit.doc, hit.anchor) for hit in index.search("same", weights=EVEN, depth=10)] == places


def test_a_long_text_is_cut_around_the_match_on_one_line():
    with index_of([Section("long", "", "Long", "before\n" * 100 + "needle" + "  after" * 100, {})]) as index:
        [hit] = index.search("needle", weights=EVEN, depth=1)
    assert "before needle after" in hit.snippet
    assert hit.snippet[0] == hit.snippet[-1] == "…"
    assert len(hit.snippet.split()) == SNIPPET_WORDS


def test_an_empty_index_has_no_results():
    with index_of([]) as index:
        assert docs(index, "anything") == []


def test_leaving_the_block_closes_the_connection():
    with index_of(SECTIONS) as index:
        assert docs(index, "door") == ["007"]
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        docs(index, "door")
