import csv
import io
import json

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from judging.domain.exports.exporting import export
from judging.domain.tasks.packs import current_tasks
from judging.models import Judgment
from judging.models.task import DETAILS
from tests.data import CASES
from tests.importing.sites import corpus, small_project, states
from tests.projects import load_case, put
from workbench.accounts.projects import create_project
from workbench.errors import Refused

pytestmark = pytest.mark.django_db


def exported(project, what="judgments", format="csv"):
    with export(project, what, format) as file:
        return file.read().decode()


def rows(project, what="judgments"):
    return list(csv.DictReader(io.StringIO(exported(project, what))))


def said(project):
    place = "item__task__case_id", "item__destination__doc", "item__destination__anchor"
    judgments = Judgment.objects.filter(reviewer__project=project, current=True)
    return set(judgments.values_list(*place, "reviewer__name", "grade", "risk", "reason"))


def test_exported_judgments_rebuild_an_empty_project_and_change_nothing_in_their_own():
    project, copy = load_case("anchors", judged=True), create_project("copy")
    put(project, "judgments", CASES / "anchors/second-opinion.csv")
    put(copy, "judgments", exported(project))
    assert said(copy) == said(project) and len(said(copy)) == 9
    assert not put(project, "judgments", exported(project)).changed


def test_csv_holds_only_current_human_judgments_and_trec_the_grades_in_force():
    project = small_project(pooled=("a", "b", "c"))
    put(project, "judgments", "task,doc,grade,reviewer\nt,a,0,Ann\nt,a,2,Bo\n")
    put(project, "judgments", "task,doc,grade,reviewer\nt,a,1,Ann\n")
    put(project, "judgments", "task,doc,grade\nt,b,2\n", model="m")
    put(project, "judgments", "task,doc,grade\nt,c,0\n", final=True)
    found = [(row["task"], row["query"], row["doc"], row["reviewer"], row["grade"]) for row in rows(project)]
    assert found == [("t", "reset key", "a", "Ann", "1"), ("t", "reset key", "a", "Bo", "2")]
    assert exported(project, format="trec") == "t 0 a 1\nt 0 c 0\n"
    assert [(row["doc"], row["grade"]) for row in rows(project, "rulings")] == [("c", "0")]


def test_exported_suggestions_come_back_as_a_models():
    project, copy = small_project(), create_project("copy")
    put(project, "judgments", "task,doc,grade\nt,b,2\n", model="m")
    put(copy, "judgments", exported(project, "suggestions"))
    assert (rows(copy), [row["suggested_by_model"] for row in rows(copy, "suggestions")]) == ([], ["m"])


def test_exported_rulings_come_back_as_rulings():
    project, copy = small_project(), create_project("copy")
    put(project, "judgments", "task,doc,grade\nt,b,2\n", final=True)
    assert "1 ruling" in put(copy, "judgments", exported(project, "rulings")).summary
    assert (rows(copy), rows(copy, "rulings")) == ([], rows(project, "rulings"))
    with pytest.raises(Refused, match="line 3: other rows are rulings"):
        put(copy, "judgments", "task,doc,grade,is_ruling\nt,a,1,yes\nt,b,0,")


@pytest.mark.parametrize("format", ["csv", "jsonl"])
@pytest.mark.parametrize(
    "documents", [CASES / "anchors/corpus.jsonl", 'id,title,price,colour\n007,=Shoe,1e5,\nb,"Two\nlines",,red']
)
def test_an_exported_corpus_freezes_to_the_same_snapshot(documents, format):
    project, copy = create_project("p"), create_project("copy")
    put(project, "corpus", documents)
    put(copy, "corpus", exported(project, "corpus", format))
    assert copy.snapshots.get().digest == project.snapshots.get().digest


def test_a_mapping_keeps_decimal_commas():
    project = small_project()
    put(project, "judgments", "task;doc;grade\nt;a;0,5\nt;b;1,5", mapping="0,5=0,1,5=2")
    assert exported(project, format="trec") == "t 0 a 0\nt 0 b 2\n"


def test_a_stale_grade_is_marked_and_does_not_come_back_as_fresh():
    project = small_project()
    put(project, "judgments", "task,doc,grade\nt,a,2\nt,b,0\n")
    put(project, "corpus", corpus(a="Changed", b="Beta"))
    assert [row["stale"] for row in rows(project)] == ["yes", ""]
    put(project, "judgments", exported(project))
    assert (states(project)["a"], exported(project, format="trec")) == (("stale", None), "t 0 b 0\n")


def test_an_exported_pack_holds_every_detail():
    project, copy = create_project("p"), create_project("copy")
    task = {"task": "t", "acceptance": "Two\nlines", "version": "2.10", "role": "-", "locale": "de", "volume": 1.234}
    task |= {"filters": {"b": 1, "a": [2]}, "group": ["x", "y;z"], "holdout": True}
    put(project, "pack", corpus(task | {"query": "=1+1"}, {"task": "t", "query": "two, 2"}, {"query": "bare"}))
    put(copy, "pack", exported(project, "pack"))
    original, copied = ([task.values(DETAILS) for task in current_tasks(each)] for each in (project, copy))
    assert copied == original


CELLS = st.text("=+-@'\",;\t\n aé1", min_size=1, max_size=5).map(str.strip).filter(bool)


@settings(max_examples=40)
@given(task=CELLS, query=CELLS, doc=CELLS, anchor=CELLS, reviewer=CELLS, reason=CELLS)
def test_no_exported_cell_is_a_formula_and_every_cell_is_restored(**cells):
    with transaction.atomic():
        project, copy = create_project("p"), create_project("copy")
        put(project, "judgments", json.dumps(cells | {"grade": 1}))
        assert not any(cell.startswith(tuple("=+-@")) for cell in rows(project)[0].values())
        put(copy, "judgments", exported(project))
        assert (said(copy), copy.tasks.get().queries) == (said(project), project.tasks.get().queries)
        transaction.set_rollback(True)


def test_an_id_that_qrels_cannot_hold_is_refused():
    project = small_project("")
    put(project, "judgments", "task,doc,grade\nt,a b,1\n")
    with pytest.raises(Refused, match="Use CSV"):
        exported(project, format="trec")
