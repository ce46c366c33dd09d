import json
import tomllib

import pytest

from judging.connectors.rankers import ENGINES
from judging.connectors.rankers.base import Request
from judging.connectors.rankers.placeholders import filled
from tests.rankers.asking import SETTINGS
from workbench.errors import Refused
from workbench.reach import CallFailed

URL = "https://search.example.org"
LEAST = {kind: {"url": URL} | settings for kind, settings in SETTINGS.items()} | {
    "sqlite-fts5": {},
    "postgresql": {},
    "sql": {"url": "postgresql://db.example.org/docs", "user": "reader", "sql": "SELECT :query AS id"},
    "python": {"function": "search:find"},
}


@pytest.mark.parametrize("kind", ENGINES)
def test_settings_survive_being_shown_in_a_form_and_sent_back(kind):
    engine = ENGINES[kind]
    saved = engine.checked(LEAST[kind])
    form = engine.Settings(
        {field.name: field.value() or "" for field in engine.Settings(initial=saved)} | {"normalisation": "0"}
    )
    assert form.errors == {}
    assert form.cleaned_data == json.loads(json.dumps(saved)) == engine.checked(saved)
    assert not saved.keys() & {
        "name",
        "engine",
        "depth",
        "per_second",
        "at_once",
        "every_hours",
        "secret",
        "secret_env",
    }


def test_weights_are_the_same_from_a_file_and_from_the_browser():
    engine = ENGINES["sqlite-fts5"]
    from_file = engine.checked(tomllib.loads("weights = { title = 5.0, text = 1.0 }"))
    assert from_file == engine.checked({"weights": " title = 5 "})
    assert engine.Settings(initial=from_file)["weights"].value() == "title=5, text=1"


@pytest.mark.parametrize(
    ("kind", "given", "cause"),
    [
        *(("sqlite-fts5", {"weights": {"title": bad}}, "weight of 'title'") for bad in (-1, "nan", "x", True, [1])),
        ("sqlite-fts5", {"weights": "title"}, "should look like title=5"),
        ("sqlite-fts5", {"weights": "title=1, title=2"}, "twice"),
        ("sqlite-fts5", {"weights": "title=0, text=0"}, "above 0"),
        ("sqlite-fts5", {"weight": {}}, "Did you mean weights"),
        ("postgresql", {"weights": "a=1, b=1, c=1"}, "four weights"),
        ("typesense", {"weights": "title=1.5"}, "whole number"),
        ("solr", {"url": "https://me:secret@search.example.org"}, "as the credential"),
        ("solr", {"url": "https://me@search.example.org"}, "as the credential"),
        ("solr", {"url": "file:///docs"}, "http://"),
        ("solr", {"url": "https://search.example.org:port"}, "http://"),
        ("solr", {"parameters": {"defType": "lucene"}}, "edismax"),
        ("json", {"url": "https://{{version}}.example.org/"}, "host"),
        ("json", {"url": "https://example.org{{query}}"}, "host"),
        ("json", {"url": URL + "?api_key=1"}, "as the credential"),
        ("json", {"headers": {"Authorization": "Bearer 1"}}, "as the credential"),
        ("json", {"headers": {"Host": "{{role}}"}}, "cannot be set"),
        ("json", {"body": {"q": "fixed"}}, "Put {{query}}"),
        ("json", {"body": {"q": "{{qurey}}"}}, "no placeholder 'qurey'"),
        ("json", {"body": '{"n": {{depth}}}'}, "line 1, column 8.*inside quotes"),
        ("json", {"body": tomllib.loads("day = 2027-01-04")}, "a date"),
        ("json", {"hits": "hits[*].document"}, "would drop"),
        ("json", {"hits": "hits["}, "not JMESPath"),
        ("json", {"id_field": "", "url_field": ""}, "Name the field"),
        ("opensearch", {"parameters": {"query": {"match_all": {}}}}, "Put {{query}}"),
        ("opensearch", {"parameters": {"query": {"match": {"a": "{{query}}"}}}, "weights": "a=2"}, "no effect"),
        ("algolia", {"application_id": "example.org/"}, "letters and digits"),
        ("vespa", {"yql": "select * from docs where title contains '{{query}}'"}, "no placeholders"),
        ("vespa", {"yql": "select * from docs where userQuery() limit 5"}, "limit"),
        ("vespa", {"yql": "select * from docs where true"}, "Use the search text"),
        ("sql", {"url": "postgresql://me:secret@db.example.org/docs"}, "as the credential"),
        ("sql", {"url": "postgresql://me@db.example.org/docs"}, "credential"),
        ("python", {"function": "search.find"}, "module:function"),
    ],
)
def test_a_bad_setting_is_refused_with_its_cause(kind, given, cause):
    with pytest.raises(Refused, match=cause):
        ENGINES[kind].checked(LEAST[kind] | given)


def test_a_whole_placeholder_keeps_its_type_and_filters_can_be_taken_apart():
    request = Request("q", {"filters": '{"os":["mac","bsd"]}'}, 5)
    template = {"n": "{{depth}}", "all": "{{ filters }}", "os": "{{filters.os}}", "text": "top {{depth}}"}
    assert filled(template, request) == {"n": 5, "all": {"os": ["mac", "bsd"]}, "os": ["mac", "bsd"], "text": "top 5"}


def test_an_unset_placeholder_takes_its_list_item_or_top_level_key_unless_it_has_a_default():
    clauses = [{"term": {"v": "{{version}}"}}, ["r:{{role}}"], {"term": {"l": "{{locale|en}}"}}]
    template = {"query": {"must": "{{query}}", "filter": clauses}, "post": {"role": "{{role}}"}}
    assert filled(template, Request("q", {}, 5)) == {"query": {"must": "q", "filter": [{"term": {"l": "en"}}]}}


def test_the_query_is_never_left_out_with_an_unset_placeholder():
    with pytest.raises(CallFailed, match="sets no version"):
        filled({"search": {"text": "{{query}}", "v": "{{version}}"}}, Request("q", {}, 5))
