import gzip
import json
import unicodedata
from random import Random

import pytest

from judging.formats import columns
from judging.formats.readers import identify, peek, read_corpus, read_judgments, read_pack, read_ranked, read_run
from tests.formats.files import refusal, source, workbook
from tests.formats.fuzzing import damaged, ends_clearly
from tests.formats.samples import DETAILED, GRADES, JUDGMENTS, SNAPSHOTS, zipped
from workbench.errors import BadFile


def grades(content, format=""):
    return {(row.query, row.doc, row.grade) for row in read_judgments(source(content), format)}


def lists(records):
    return {each.query or each.case_id: [hit.doc for hit in each.hits] for each in records}


@pytest.mark.parametrize("name", JUDGMENTS)
def test_every_layout_is_found_by_content_and_gives_the_same_grades_however_it_was_saved(name):
    text, format = JUDGMENTS[name], name.split()[0]
    assert identify(source(text)) == ("judgments", format)
    assert grades(text, format) == GRADES
    for copy in (
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        f"\n\n{text}\n\n".encode("utf-16"),
        unicodedata.normalize("NFD", text),
        gzip.compress(text.encode()),
        zipped({"out/file": text, "__MACOSX/out/._file": b"\0"}),
    ):
        assert grades(copy) == GRADES
    if format != "csv":
        assert [task.queries for task in read_pack(source(text))] == [["red tv"], ["café"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"query_doc_pairs": [{"query_text": "q"}]}, "at query_doc_pairs[0].doc_id: the doc is missing"),
        ({"queries": [{"query": "q", "ratings": {"a b": [1]}}]}, "at queries[0].ratings[“a b”]: this should be text"),
        ({"judgmentRatings": {"q": 1}}, "at judgmentRatings: this should be a list"),
        ({"queries": [{"placeholders": {"$a": "x", "$b": "y"}}]}, "at queries[0]: no placeholder gives the query"),
        ({"judgmentRatings": [{"query": "q", "ratings": [{"docId": "d" * 2001}]}]}, "the limit is 2,000"),
        ({"querySetQueries": [{"queryText": "q"}]}, "this looks like a pack, not judgments"),
        (JUDGMENTS["quepid book"][:200], "the JSON is not valid"),
        ("1 qid:1 # a q\n1 qid:1 1:0.5\n", "line 2: the line names no document"),
        (DETAILED + 'T,C,6,"open,a,1\n', "line 5: a quote opens a cell"),
        (zipped({"a.csv": "x", "b.csv": "y"}), "should hold one file or a BEIR data set"),
        ("red tv,007,2\n", "pass --format opensearch"),
    ],
    ids=range(11),
)
def test_a_fault_names_its_place_and_cause(content, message):
    assert message in str(refusal(read_judgments, json.dumps(content) if isinstance(content, dict) else content))


def test_ratings_with_no_header_are_read_once_their_format_is_named():
    assert grades('red tv,007,2\n"red tv",1e5,0\ncafé,d#1,1\n', "opensearch") == GRADES


def test_quepids_snapshots_keep_their_quotes_and_one_must_be_chosen():
    ranked = read_ranked(source(SNAPSHOTS))
    assert lists(ranked.run("old")) == {'27" tv': ["a", "b"]}
    assert lists(ranked.run(name="new")) == {'27" tv': ["c"], "-sale": ["a"]}
    assert [each.title for each in read_corpus(source(SNAPSHOTS))] == ["Big, black", '"Best" buy', "Two\nlines"]
    assert "“old”, “new”" in refusal(read_run, SNAPSHOTS).cause


def test_quepids_detailed_table_holds_results_grades_and_queries_that_found_nothing():
    assert lists(read_run(source(DETAILED))) == {'"red" tv': ["a", "b"], "nothing": []}
    assert grades(DETAILED) == {('"red" tv', "a", "2"), ('"red" tv', "b", "")}
    assert [(task.case_id, task.queries) for task in read_pack(source(DETAILED))][1] == ("", ["nothing"])


def test_rated_documents_that_a_quepid_snapshot_appends_are_not_results():
    docs = {"5": [{"id": "b"}, {"id": 19}, {"id": "x", "rated_only": True}]}
    snapshot = json.dumps({"docs": docs, "queries": [{"query_id": 5, "query_text": "q"}]})
    assert lists(read_run(source(snapshot))) == {"q": ["b", "19"]}


def test_a_querys_own_rre_grades_override_its_groups_and_other_placeholders_tell_tasks_apart():
    queries = [
        {"placeholders": {"$query": "a"}, "relevant_documents": {"x": {"gain": 0}}},
        {"placeholders": {"$query": "a", "$colour": "red"}},
    ]
    text = json.dumps({"query_groups": [{"queries": queries, "relevant_documents": {"2": ["x", "y"]}}]})
    filters = {task.case_id: task.filters for task in read_pack(source(text))}
    found = {(filters[row.case_id], row.doc): row.grade for row in read_judgments(source(text))}
    red = '{"$colour": "red"}'
    assert found == {(None, "x"): "0", (None, "y"): "2", (red, "x"): "2", (red, "y"): "2"}


@pytest.mark.parametrize(
    "results",
    [
        {"rank_eval": {"details": {"q": {"hits": [{"hit": {"_id": "b"}}, {"hit": {"_id": "a"}}]}}}},
        {"hits": {"hits": [{"_source": {"searchText": "q", "documentIds": ["b", "a"]}}]}},
        {"q": {"a": 9, "b": 10.5}},
    ],
)
def test_search_servers_replies_and_saved_scores_are_runs(results):
    assert lists(read_run(source(json.dumps(results)))) == {"q": ["b", "a"]}
    assert identify(source(json.dumps(results)))[0] == "run"


@pytest.mark.parametrize(
    ("content", "found"),
    [
        ("query,doc,rank,score\nq,d,1,2\n", ("run", "csv")),
        ("query,doc,score\nq,d,12.75\n", ("run", "csv")),
        ("query-id\tcorpus-id\tscore\nq\td\t1\n", ("judgments", "csv")),
        ("q Q0 d 1 2.5 tag\n", ("run", "trec")),
        ("q 0 d 1\n", ("judgments", "trec")),
        ("<top><num>1<title>q</top>", ("pack", "trec")),
        ("red tv\nparis, france\n", ("pack", "queries")),
        ('{"id": "d", "title": "T", "text": "x"}', ("corpus", "jsonl")),
        (workbook([["task", "query"], ["t", "q"]]), ("pack", "xlsx")),
        (zipped({"a.html": "<p>a", "b.html": "<p>b"}), ("corpus", "archive")),
    ],
    ids=range(10),
)
def test_a_file_of_unknown_kind_is_identified(content, found):
    assert identify(source(content)) == found


ROWS = [["Suche", "Seite", "id", "Anna", "Ben"], ["q", "d", "17", "1", "2"]]


@pytest.mark.parametrize(
    "content",
    ["Noten\n\n" + "\n".join(map(";".join, ROWS)), workbook(ROWS), json.dumps(dict(zip(*ROWS, strict=True)))],
    ids=["csv", "xlsx", "jsonl"],
)
def test_a_table_with_unknown_columns_can_be_seen_and_then_mapped(content):
    file = source(content)
    assert peek(file) == (ROWS[0], ROWS[1:])
    file.columns = {"Suche": "query", "seite": "doc", "Anna": "rater", "Ben": "rater"}
    assert [(row.doc, row.reviewer, row.grade) for row in read_judgments(file)] == [
        ("d", "Anna", "1"),
        ("d", "Ben", "2"),
    ]


def test_a_mapping_must_name_a_heading_of_the_file_and_a_column_of_its_kind():
    assert "rater" in columns.names("judgments") and "rater" not in columns.names("run")
    for mapping, cause in (({"query": "rater"}, "cannot be mapped"), ({"nope": "rank"}, "no column “nope”")):
        file = source("query,doc\nq,d\n")
        file.columns = mapping
        with pytest.raises(BadFile, match=cause):
            read_run(file)


def test_a_rater_is_found_whatever_their_name_or_way_of_writing_numbers():
    rows = read_judgments(source("query,doc,Ann,Max,average,notes\nq,d,1.0E+00,2,1.5,fine\n"))
    assert [(row.reviewer, row.grade) for row in rows] == [("Ann", "1.0E+00"), ("Max", "2")]


def test_numbers_beside_results_are_not_taken_for_raters():
    assert "no grade column" in refusal(read_judgments, "query,docid,clicks,price\nq,d,1,2\n").cause


def test_a_damaged_file_ends_in_a_result_or_a_clear_error():
    random = Random(1)
    assert all(ends_clearly(damaged(random)) for _ in range(150))
