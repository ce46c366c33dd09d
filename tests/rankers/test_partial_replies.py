"""Replies that have status 200 and are not the whole list."""

import pytest

from tests.mocks import Response
from tests.rankers.asking import RECORDS, SETTINGS, SHARDS, ask, whole_reply
from workbench.reach import CallFailed

VESPA = whole_reply("vespa")["root"]
LUCENE = [
    ({"_shards": SHARDS | {"successful": 1, "failed": 1}}, "1 of 2 shards", True),
    ({"_shards": SHARDS | {"successful": 1}}, "1 of 2 shards", True),
    ({"_shards": SHARDS | {"total": 0, "successful": 0}}, "no index matches", False),
    ({"terminated_early": True}, "terminate_after", False),
    ({"timed_out": True}, "timed out", True),
    *(({"_clusters": {"total": 2, state: 1}}, "remote cluster", True) for state in ("skipped", "partial", "failed")),
]
PARTIAL = [
    *((kind, *case) for kind in ("elasticsearch", "opensearch") for case in LUCENE),
    ("solr", {"responseHeader": {"partialResults": True}}, "limit", True),
    ("solr", {"responseHeader": {"partialResults": "omitted"}}, "limit", True),
    ("solr", {"responseHeader": {"segmentTerminatedEarly": True}}, "ended early", False),
    ("solr", {"responseHeader": {"zkConnected": False}}, "ZooKeeper", True),
    ("solr", {"response": {"numFound": 50, "docs": RECORDS}}, "2 of 50", False),
    ("meilisearch", {"processingTimeMs": 1499}, "cutoff is 1500", True),
    ("meilisearch", {"remoteErrors": {"other": {"code": "remote_timeout"}}}, "remote", True),
    ("typesense", {"search_cutoff": True}, "cut off", True),
    ("typesense", {"found": 50}, "2 of 50", False),
    ("algolia", {"exhaustive": {"typo": False}}, "typo", True),
    ("algolia", {"exhaustive": {"rulesMatch": False}}, "rulesMatch", True),
    ("algolia", {"exhaustive": {}, "exhaustiveTypo": False}, "typo", True),
    ("algolia", {"abTestID": 4}, "A/B test", False),
    ("algolia", {"indexUsed": "docs_b"}, "A/B test", False),
    ("algolia", {"nbHits": 50}, "2 of 50", False),
    ("algolia", {"nbHits": 50, "hitsPerPage": 2, "exhaustive": {"nbHits": False}}, "2 of 50", False),
    ("vespa", {"root": VESPA | {"coverage": {"full": False}}}, "covers", True),
    ("vespa", {"root": VESPA | {"coverage": {"coverage": 87}}}, "87%", True),
    *(
        ("vespa", {"root": VESPA | {"coverage": {"coverage": 100, "degraded": {cause: True}}}}, cause, True)
        for cause in ("timeout", "adaptive-timeout", "match-phase", "anntimeout", "non-ideal-state")
    ),
    ("vespa", {"root": VESPA | {"errors": [{"code": 12, "summary": "Timed out"}]}}, "Timed out", True),
]


@pytest.mark.parametrize(("kind", "sign", "cause", "passing"), PARTIAL)
def test_a_partial_reply_is_a_failure(mock, kind, sign, cause, passing):
    mock.reply = whole_reply(kind) | sign
    with pytest.raises(CallFailed, match=cause) as failure:
        ask(kind, mock)
    assert failure.value.passing is passing


def test_a_solr_reply_without_its_header_cannot_be_trusted(mock):
    mock.reply = {"response": whole_reply("solr")["response"]}
    with pytest.raises(CallFailed, match="omitHeader"):
        ask("solr", mock)


@pytest.mark.parametrize("kind", SETTINGS)
def test_a_hit_with_no_id_fails_the_list(mock, kind):
    mock.reply = whole_reply(kind, [RECORDS[0], {"title": "Nameless", "url": "https://docs.example.org/c"}])
    with pytest.raises(CallFailed, match="Result 2 has no ID"):
        ask(kind, mock)


@pytest.mark.parametrize("kind", SETTINGS)
@pytest.mark.parametrize("body", [{"responses": [{"error": "x"}], "code": 404, "error": "Not found"}, [], "<html>"])
def test_an_error_with_status_200_is_not_an_empty_list(mock, kind, body):
    mock.reply = body
    with pytest.raises(CallFailed, match="The reply"):
        ask(kind, mock)


@pytest.mark.parametrize(("sign", "cause"), [({"late": True}, "'late' is true"), ({"count": 9}, "2 of 9")])
def test_a_json_endpoint_is_partial_by_its_own_signs(mock, sign, cause):
    mock.reply = {"results": RECORDS, "late": False, "count": 2}
    assert len(ask("json", mock, partial="late", total="count").hits) == 2
    mock.reply |= sign
    with pytest.raises(CallFailed, match=cause):
        ask("json", mock, partial="late", total="count")


@pytest.mark.parametrize("readable", [True, False])
def test_meilisearch_cannot_silently_stop_at_its_cap(mock, readable):
    stored = {"pagination": {"maxTotalHits": 2}} if readable else Response(status=403)
    mock.reply = lambda got: stored if got.path.endswith("/settings") else whole_reply("meilisearch")
    settings = {} if readable else {"max_total_hits": 2}
    assert len(ask("meilisearch", mock, depth=2, **settings).hits) == 2
    with pytest.raises(CallFailed, match="maxTotalHits"):
        ask("meilisearch", mock, depth=3, **settings)


def test_a_hybrid_search_that_lost_its_semantic_half_fails(mock):
    hybrid = {"hybrid": {"embedder": "default"}}
    mock.reply = whole_reply("meilisearch") | {"semanticHitCount": 0}
    with pytest.raises(CallFailed, match="semantic half"):
        ask("meilisearch", mock, parameters=hybrid)
    assert "only keyword results" in ask("meilisearch", mock, parameters=hybrid, depth=2).notes[0]


def test_a_depth_beyond_algolias_cap_is_refused_before_any_call(mock):
    with pytest.raises(CallFailed, match="at most 1,000"):
        ask("algolia", mock, depth=1001)
    assert mock.received == []


@pytest.mark.parametrize(
    ("kind", "sign", "query", "note"),
    [
        ("algolia", {"exhaustive": {"nbHits": False}, "nbHits": 3}, "a", "estimated"),
        ("algolia", {"queryAfterRemoval": "a <em>b</em>"}, "a b", "dropped words"),
        ("algolia", {"message": "Old parameter"}, "a", "Old parameter"),
        ("meilisearch", {}, "a b c d e f g h i j k", "first 10"),
    ],
)
def test_what_visitors_would_also_get_is_a_note(mock, kind, sign, query, note):
    mock.reply = whole_reply(kind) | sign
    answer = ask(kind, mock, query)
    assert len(answer.hits) == 2
    assert note in answer.notes[0]
