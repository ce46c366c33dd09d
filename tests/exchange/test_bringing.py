import json

import pytest
from django.core.management import call_command

from judging.models import RawHits
from tests.exchange.files import given, said, take
from tests.formats.samples import SNAPSHOTS, zipped
from tests.importing.sites import everything, small_project, states
from tests.projects import item_of, pool
from workbench.accounts.projects import create_project
from workbench.errors import BadFile

pytestmark = pytest.mark.django_db


def book(grade=2):
    judgements = [
        {"rating": grade, "user_email": "Ann@example.org", "explanation": "Has the steps."},
        {"rating": None, "unrateable": True, "user_email": "bo@example.org"},
        {"rating": None, "judge_later": True, "user_email": "cy@example.org"},
    ]
    pair = {"query_text": "reset key", "information_need": "A new key works."}
    return {
        "query_doc_pairs": [
            pair | {"doc_id": "a", "document_fields": '{"title": "Keys", "kind": "guide"}', "judgements": judgements},
            pair | {"doc_id": "z", "document_fields": {"name": "Zebra"}, "judgements": [{"rating": 0.0}]},
        ]
    }


def test_a_book_fills_an_empty_project_once():
    project = create_project("p")
    assert take(project, "judgments", book()).summary.endswith("Marked “can't tell”: 1.")
    assert said(project, "unsure", "reason") == {
        ("a", "Ann@example.org", 2, False, "Has the steps."),
        ("a", "bo@example.org", None, True, "Marked unrateable in Quepid."),
        ("z", "imported", 0, False, ""),
    }
    item = item_of(project, "reset-key", "a")
    assert (item.task.acceptance, item.document.fields, item.unsure) == ("A new key works.", {"kind": "guide"}, True)
    before = everything()
    assert not take(project, "judgments", book()).changed and everything() == before


def test_one_bad_grade_in_a_book_leaves_no_task_or_snapshot_behind():
    project, before = create_project("p"), everything()
    with pytest.raises(BadFile, match=r"at query_doc_pairs\[0\].judgements\[0\]: the grade '7'"):
        take(project, "judgments", book(7))
    assert everything() == before


def test_a_book_leaves_a_snapshot_and_a_condition_alone_and_gives_titles_to_what_is_missing():
    project = small_project()
    notes = " ".join(take(project, "judgments", book()).notes)
    assert (project.snapshots.count(), project.tasks.get().acceptance) == (1, "The key is replaced.")
    assert (item_of(project, "t", "a").document.text, item_of(project, "t", "z").destination.title) == (
        "Alpha",
        "Zebra",
    )
    assert "keeps its own condition for 1 task" in notes and "lacks 1 graded document: 'z'" in notes


def test_with_no_snapshot_ids_are_compared_with_the_runs_whichever_comes_first():
    project = small_project("")
    assert "The runs lack 1 graded document: 'A'. That is all" in take(project, "judgments", "t 0 A 1").notes[0]
    assert "is a graded document ('A')" in take(project, "run", "t Q0 b 1 1 x", name="new").notes[0]


def test_one_of_several_snapshots_is_picked_by_command(tmp_path):
    create_project("p")
    (tmp_path / "file").write_text(SNAPSHOTS)
    call_command("import", "run", "p", str(tmp_path / "file"), "--name", "r", "--pick", "old")
    assert [hit[0] for hit in RawHits.objects.get().hits] == ["a", "b"]


def test_columns_are_mapped_by_command(tmp_path):
    project = create_project("p")
    (tmp_path / "file").write_text("Asked=,Page,score,Ann\nq,d,0.731,2\n")
    mapping = ["--column=Asked==query", "--column=Page=doc", "--column=score=", "--column=Ann=rater"]
    call_command("import", "judgments", "p", str(tmp_path / "file"), *mapping)
    assert said(project) == {("d", "Ann", 2)}


BEIR = {
    "corpus.jsonl": '{"_id": "d", "title": "T", "text": "x"}',
    "queries.jsonl": '{"_id": "1", "text": "tested"}\n{"_id": "2", "text": "trained"}',
    "qrels/test.tsv": "query-id\tcorpus-id\tscore\n1\td\t1",
    "qrels/train.tsv": "2\td\t2",
}


def test_a_zipped_beir_data_set_gives_its_corpus_and_its_test_queries_with_their_grades():
    project, file = create_project("p"), zipped({f"set/{name}": text for name, text in BEIR.items()})
    take(project, "corpus", file)
    take(project, "judgments", file)
    assert (project.tasks.get().queries, item_of(project, "1", "d").document.title) == (["tested"], "T")


def test_a_beir_folder_gives_each_of_its_parts(tmp_path):
    project = create_project("p")
    (tmp_path / "qrels").mkdir()
    for name, text in BEIR.items():
        (tmp_path / name).write_text(text)
    for kind in ("corpus", "pack", "judgments"):
        call_command("import", kind, "p", str(tmp_path))
    assert (project.tasks.count(), said(project)) == (2, {("d", "imported", 1)})


@pytest.mark.parametrize("moved", [False, True])
def test_brights_excluded_documents_are_dropped_from_their_own_tasks_lists(moved):
    examples = [
        {"id": "0", "query": "first", "gold_ids": ["g"], "excluded_ids": ["x"]},
        {"id": "1", "query": "second", "gold_ids": ["g"], "excluded_ids": ["N/A"]},
    ]
    project = create_project("p", top=1)
    take(project, "judgments", "\n".join(map(json.dumps, examples)))
    if moved:
        pack, project = given(project, "pack"), create_project("copy")
        take(project, "pack", pack)
    take(project, "run", {"0": {"x": 2, "g": 1}, "1": {"x": 2, "g": 1}}, name="r")
    assert given(project, "run", "trec", name="r") == b"0 Q0 g 1 1 r\n1 Q0 x 1 2 r\n1 Q0 g 2 1 r\n"


def test_an_id_is_cut_at_a_hash_only_for_a_known_document_and_a_format_with_no_anchors():
    project = small_project(pooled=())
    take(project, "run", "t Q0 a#top 1 2 x\nt Q0 c#sharp 2 1 x", name="r")
    pool(project, "r")
    take(project, "judgments", "task,doc,grade\nt,b#native,1")
    take(project, "judgments", "t 0 a#top 2\nt 0 b#native 0\nt 0 z#1 0")
    places = set(project.destination_set.values_list("doc", "anchor"))
    assert places == {("a", "top"), ("c", "sharp"), ("b#native", ""), ("z#1", "")}
    assert states(project)["a#top"] == ("settled", 2)
