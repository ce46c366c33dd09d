from base64 import b64encode

import pytest

from judging.connectors.rankers import ENGINES
from judging.connectors.rankers.algolia import Algolia
from judging.formats.records import DocumentRecord, Hit
from tests.mocks import MockServer, Response
from tests.rankers.asking import AWKWARD, RECORDS, SETTINGS, ask, opened, whole_reply
from workbench.reach import CallFailed, Reach

KEY = "k3y-0123456789"
CONTRACTS = {
    "elasticsearch": ("/docs/_search", "Authorization", f"ApiKey {KEY}"),
    "opensearch": ("/docs/_search", "Authorization", f"Bearer {KEY}"),
    "solr": ("/solr/docs/select", "Authorization", f"Bearer {KEY}"),
    "meilisearch": ("/indexes/docs/search", "Authorization", f"Bearer {KEY}"),
    "typesense": ("/collections/docs/documents/search", "X-Typesense-Api-Key", KEY),
    "algolia": ("/1/indexes/docs/query", "X-Algolia-Api-Key", KEY),
    "vespa": ("/search/", "Authorization", f"Bearer {KEY}"),
    "json": ("/", "Authorization", f"Bearer {KEY}"),
}
QUERY_AND_DEPTH = {
    "elasticsearch": lambda got: (got.json["query"]["multi_match"]["query"], got.json["size"]),
    "opensearch": lambda got: (got.json["query"]["multi_match"]["query"], got.json["size"]),
    "solr": lambda got: (*got.params["q"], int(*got.params["rows"])),
    "meilisearch": lambda got: (got.json["q"], got.json["limit"]),
    "typesense": lambda got: (*got.params["q"], int(*got.params["per_page"])),
    "algolia": lambda got: (got.json["query"], got.json["hitsPerPage"]),
    "vespa": lambda got: (got.json["user-query"], got.json["hits"]),
    "json": lambda got: (got.json["q"], got.json["n"]),
}


def sent(kind, mock, **options):
    mock.reply = whole_reply(kind)
    mock.received.clear()
    ask(kind, mock, **options)
    return mock.received[0]


@pytest.mark.parametrize("kind", SETTINGS)
def test_awkward_text_arrives_unchanged_and_the_hits_keep_their_order(mock, kind):
    mock.reply = whole_reply(kind)
    answer = ask(kind, mock, AWKWARD, depth=7, secret=KEY)
    got = mock.received[0]
    path, header, value = CONTRACTS[kind]
    assert QUERY_AND_DEPTH[kind](got) == (AWKWARD, 7)
    assert (got.path, got.headers[header]) == (path, value)
    assert answer.hits == [Hit("007", RECORDS[0]["url"], "", "First"), Hit("2", RECORDS[1]["url"], "", "Second")]
    assert answer.documents[0] == DocumentRecord(1, "007", "https://docs.example.org/a", "First", "One.")


@pytest.mark.parametrize("kind", SETTINGS)
def test_no_results_is_an_empty_list(mock, kind):
    mock.reply = whole_reply(kind, [])
    assert ask(kind, mock).hits == []


@pytest.mark.parametrize("kind", SETTINGS)
def test_an_error_that_quotes_the_credential_hides_it_and_can_still_be_retried(mock, kind):
    secret = "reader:pa55/word"
    mock.reply = lambda got: Response("x" * 385 + got.headers[CONTRACTS[kind][1]], 429, {"Retry-After": "3"})
    with pytest.raises(CallFailed, match=r"\[hidden\]$") as failure:
        ask(kind, mock, secret=secret)
    assert (failure.value.passing, failure.value.wait) == (True, 3)


def test_a_user_and_password_go_as_basic_authorisation(mock):
    assert sent("solr", mock, secret="a:b").headers["Authorization"] == f"Basic {b64encode(b'a:b').decode()}"


def test_a_private_address_is_not_called_unless_it_is_allowed(mock):
    with pytest.raises(CallFailed, match="WORKBENCH_ALLOW_PRIVATE"):
        ask("solr", mock, reach=Reach())
    assert mock.received == []


def test_an_empty_query_is_not_sent(mock):
    with pytest.raises(CallFailed, match="empty"):
        ask("meilisearch", mock, " ")
    assert mock.received == []


def test_queries_opt_out_of_analytics_whatever_the_parameters_say(mock):
    assert sent("meilisearch", mock).params == {"analytics": ["false"]}
    assert sent("typesense", mock, parameters={"enable_analytics": True}).params["enable_analytics"] == ["false"]
    assert sent("vespa", mock).json["metrics.ignore"] is True
    assert sent("solr", mock).params["logParamsList"] == [""]
    body = sent("algolia", mock, parameters={"analytics": True}).json
    assert [body[name] for name in ("analytics", "clickAnalytics", "enableABTest", "percentileComputation")] == [0] * 4


def test_engines_are_asked_for_an_error_in_place_of_a_partial_list(mock):
    lucene, solr = sent("opensearch", mock).params, sent("solr", mock).params
    assert lucene["allow_partial_search_results"] == lucene["allow_no_indices"] == solr["partialResults"] == ["false"]
    assert sent("vespa", mock).json["ranking.softtimeout.enable"] is False


def test_solr_expands_no_macro_and_reads_no_local_parameter(mock):
    params = sent("solr", mock, parameters={"expandMacros": True}).params
    assert (params["expandMacros"], params["defType"]) == (["false"], ["edismax"])


def test_the_query_is_no_part_of_vespas_yql(mock):
    assert sent("vespa", mock, query='" or true').json["yql"].endswith("default contains text(@user-query)")


def test_weights_are_written_in_each_engines_notation(mock):
    weights = {"title": 10, "text": 0.5}
    assert sent("opensearch", mock, weights=weights).json["query"]["multi_match"]["fields"] == ["text^0.5", "title^10"]
    assert sent("solr", mock, weights=weights).params["qf"] == ["text^0.5 title^10"]
    params = sent("typesense", mock, weights="text=1, title=3").params
    assert (params["query_by"], params["query_by_weights"]) == (["title,text"], ["3,1"])


@pytest.mark.parametrize(
    ("kind", "key", "template", "expected"),
    [
        ("solr", "fq", "v:{{version}}", ['v:"2\\" OR x"']),
        ("meilisearch", "filter", "v = {{version}}", ['v = "2\\" OR x"']),
        ("typesense", "filter_by", "v:={{version}}", ['(v:=`2" OR x`)']),
        ("algolia", "filters", "v:{{version}}", '(v:"2\\" OR x")'),
        ("algolia", "facetFilters", "v:{{version}}", ['v:2" OR x']),
    ],
)
def test_a_reader_condition_is_quoted_in_a_filter_and_an_unset_one_is_left_out(mock, kind, key, template, expected):
    got = sent(kind, mock, reader={"version": '2" OR x'}, parameters={key: [template, "r:{{role}}"]})
    assert (got.json if got.body else got.params)[key] == expected


def test_a_condition_that_the_engine_is_not_told_is_noted(mock):
    mock.reply = whole_reply("solr")
    answer = ask("solr", mock, reader={"version": "2", "role": "admin"}, parameters={"fq": "v:{{version}}"})
    assert answer.notes == ["The ranker's settings do not use the task's role."]


def test_a_json_endpoint_takes_the_query_in_its_path_or_its_parameters(mock):
    url = mock.url + "/find/{{query}}/all?q={{query}}&v={{version}}&n={{depth}}"
    got = sent("json", mock, url=url, body={}, query=AWKWARD, secret=KEY, secret_header="X-Key")
    assert (got.method, got.params, got.headers["X-Key"]) == ("GET", {"q": [AWKWARD], "n": ["10"]}, KEY)
    assert got.path.count("/") == 3
    assert sent("json", mock, url=url, body={}, query="..").path == "/find/%2E%2E/all"


def test_fields_are_found_by_name_or_by_jmespath(mock):
    hit = {"@id": ["x"], "meta": {"name": "A\nB\0"}, "body": ["p", "q"], "at": "#s", "marked": "<em>List</em><T>"}
    mock.reply = {"data": {"items": [hit]}}
    fields = {"id": "@id", "title": "meta.name", "text": "body", "anchor": "at", "snippet": "marked"}
    answer = ask("json", mock, hits="data.items", **{f"{part}_field": name for part, name in fields.items()})
    assert answer.hits == [Hit("x", "", "s", "A B\ufffd", "List<T>")]
    assert answer.documents[0].text == "p\nq"


def test_a_plain_list_of_ids_is_enough_and_is_cut_to_the_depth(mock):
    mock.reply = ["a", 7, "c"]
    answer = ask("json", mock, hits="@", id_field="@", depth=2)
    assert (answer.hits, answer.documents) == ([Hit("a"), Hit("7")], [])


def test_typesense_groups_are_read_in_order(mock):
    mock.reply = {"found": 1, "grouped_hits": [{"hits": [{"document": each} for each in RECORDS]}]}
    assert [hit.doc for hit in ask("typesense", mock).hits] == ["007", "2"]


@pytest.mark.parametrize(
    ("unit", "expected"),
    [
        ("section", [("/a#x", "x", "Q&A"), ("/b", "", "B"), ("/a#y", "y", "Y")]),
        ("page", [("/a", "", "A"), ("/b", "", "B")]),
    ],
)
def test_docsearch_records_become_sections_or_pages(mock, unit, expected):
    def record(url, page, heading=None):
        levels = {"lvl0": "Guides", "lvl1": page, "lvl2": heading}
        return {"objectID": "9", "url": url, "anchor": url.partition("#")[2] or None, "hierarchy": levels}

    hits = [record("/a#x", "A", "Q&amp;A"), record("/a#x", "A", "Q&amp;A"), record("/b", "B"), record("/a#y", "A", "Y")]
    mock.reply = {"hits": hits, "nbHits": 4}
    answer = ask("algolia", mock, docsearch=unit)
    assert answer.hits == [Hit("", *each) for each in expected]
    assert answer.documents[0].id == "/a"


@pytest.mark.parametrize(("status", "spare_calls"), [(503, 1), (403, 0), (429, 0)])
def test_algolia_turns_to_another_host_only_when_one_is_down(mock, monkeypatch, status, spare_calls):
    with MockServer(Response(status=status)) as first:
        monkeypatch.setattr(Algolia, "hosts", lambda self: [first.url, mock.url])
        mock.reply = Response(status=400)
        with pytest.raises(CallFailed, match="400" if spare_calls else str(status)):
            ask("algolia", mock)
    assert len(mock.received) == spare_calls


def test_algolias_hosts_and_recipient_follow_from_the_application_id():
    with opened("algolia", **SETTINGS["algolia"]) as engine:
        first, *spare = engine.hosts()
    assert first == "https://app1-dsn.algolia.net"
    assert sorted(spare) == [f"https://app1-{number}.algolianet.com" for number in "123"]
    changes = [{}, {"index": "other"}, {"application_id": "APP2"}, {"url": "https://proxy.example.org"}]
    assert len({ENGINES["algolia"].recipient(engine.settings | change) for change in changes}) == 3
