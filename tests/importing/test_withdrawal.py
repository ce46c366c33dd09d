import pytest

from evaluation.domain.decisions.deciding import Intent, sign
from evaluation.domain.withdrawals import withdraw_import
from judging.domain.status import status
from judging.models import Judgment, State, Suggestion
from judging.models.task import DETAILS
from tests.data import CASES
from tests.projects import compare, grade, item_of, load_case, person, put, report
from workbench.accounts.projects import create_project
from workbench.errors import Refused

pytestmark = pytest.mark.django_db
ANCHORS = CASES / "anchors"


def standing(project):
    tasks = [task.values(("case_id", *DETAILS)) for task in project.tasks.filter(retired=False).order_by("id")]
    items = project.items.filter(current=True).values_list("task", "destination", "state", "grade", "flagged")
    found = report(project)
    return status(project) | {"revision": 0}, tasks, sorted(items), found["measures"], found["verdict"]


def withdraw_last(project):
    return withdraw_import(project, project.imports.last().pk)


@pytest.mark.parametrize(
    ("kind", "content", "options"),
    [
        ("judgments", ANCHORS / "second-opinion.csv", {}),
        ("judgments", "task,doc,grade,reviewer,risk\nrotate,delete,2,first,no\nrotate,errors,2,first,", {}),
        ("judgments", "query,doc,grade\nanother need,errors,2", {}),
        ("judgments", ANCHORS / "second-opinion.csv", {"final": True}),
        ("judgments", "task,doc,grade\nrotate,errors,2", {"model": "a model"}),
        ("pack", "task,query,acceptance\nrotate,rotate,Stricter.\nnew,new,", {"grades": "regrade", "replace": True}),
        ("pack", "task,query,acceptance\nrotate,change webhook secret,Reworded.", {"grades": "keep"}),
        ("run", ANCHORS / "risky.csv", {"name": "new"}),
        ("corpus", ANCHORS / "corpus-later.jsonl", {}),
    ],
)
def test_withdrawing_an_import_undoes_it_and_it_can_be_imported_again(kind, content, options):
    project = load_case("anchors", judged=True)
    before = standing(project)
    first = put(project, kind, content, **options).summary
    after = standing(project)
    assert after != before
    withdraw_last(project)
    assert standing(project) == before
    assert put(project, kind, content, **options).changed, first
    assert standing(project)[3:] == after[3:]


def test_withdrawn_judgments_stay_in_the_history_and_a_later_correction_stands():
    project = load_case("anchors", judged=True)
    item = grade(person(project, "first"), item_of(project, "e401", "glossary"), 1)
    assert "6 grades taken back" in withdraw_last(project).summary
    assert list(project.items.filter(grade__isnull=False)) == [item] and Judgment.objects.count() == 8
    with pytest.raises(Refused, match="withdrawn already"):
        withdraw_last(project)


def test_grades_outlive_the_only_snapshot_and_bind_to_the_next():
    project = create_project("case")
    put(project, "judgments", "query,doc,grade\nq,a,2")
    put(project, "corpus", "id,text\na,The wrong text")
    withdraw_last(project)
    put(project, "corpus", "id,text\na,The right text")
    assert item_of(project, "q", "a").state == State.SETTLED


def test_a_task_that_was_edited_since_is_left_alone():
    project = create_project("case")
    put(project, "pack", "task,query\none,first\ntwo,second")
    mistaken = project.imports.get()
    put(project, "pack", "task,query\ntwo,second thoughts")
    assert "'two'" in withdraw_import(project, mistaken.pk).notes[0]
    assert [task.case_id for task in project.tasks.filter(retired=False)] == ["two"]


@pytest.mark.parametrize("options", [{}, {"final": True}, {"model": "a model"}])
def test_a_grade_that_a_later_file_repeats_stands_until_both_are_withdrawn(options):
    project = create_project("case")
    rows = Suggestion.objects if "model" in options else project.items.filter(grade__isnull=False)
    put(project, "pack", "query\nq")
    put(project, "judgments", "query,doc,grade\nq,right,2\nq,wrong,1", **options)
    mistaken = project.imports.last()
    put(project, "judgments", "query,doc,grade\nq,right,2", **options)
    withdraw_import(project, mistaken.pk)
    assert list(rows.values_list("grade", flat=True)) == [2]
    withdraw_last(project)
    assert not rows.exists()


def test_a_task_that_other_grades_rest_on_is_kept():
    project = create_project("case")
    put(project, "judgments", "query,doc,grade\nshared,a,2\nlone,a,2")
    mistaken = project.imports.get()
    put(project, "judgments", "query,doc,grade\nshared,b,1")
    assert "Kept" in withdraw_import(project, mistaken.pk).notes[0]
    assert [task.queries for task in project.tasks.filter(retired=False)] == [["shared"]]


def test_withdrawing_two_packs_oldest_first_brings_neither_back():
    project = create_project("case")
    for acceptance in ("Right.", "Wrong.", "Worse."):
        put(project, "pack", f"task,query,acceptance\none,first,{acceptance}")
    for imported in project.imports.order_by("id")[1:]:
        withdraw_import(project, imported.pk)
    assert project.tasks.get().acceptance == "Right."


def test_excluded_documents_are_put_back():
    project = create_project("case")
    put(project, "pack", "task,query\none,first")
    put(project, "pack", 'task,query,excluded_ids\none,first,"[""a""]"')
    assert project.tasks.get().excluded == ["a"]
    withdraw_last(project)
    assert project.tasks.get().excluded == []


def test_what_a_decision_or_a_run_rests_on_is_not_withdrawn():
    project = load_case("anchors", judged=True)
    put(project, "corpus", ANCHORS / "corpus-later.jsonl")
    with pytest.raises(Refused, match="Runs were made on this snapshot"):
        withdraw_import(project, project.imports.first().pk)
    sign(compare(project), Intent("ship", "lead", "Fine."))
    with pytest.raises(Refused, match="signed decision"):
        withdraw_import(project, project.imports.filter(kind="run").last().pk)
    assert not project.imports.exclude(withdrawn_at=None).exists()


def test_a_dry_run_stores_nothing_and_the_command_withdraws_by_number(workbench):
    project = load_case("anchors")
    assert "adds 7 judgments" in workbench("import", "judgments", "case", ANCHORS / "judgments.csv", "--dry-run").out
    assert not Judgment.objects.exists()
    number = workbench("withdraw", "case").out.splitlines()[-1].split("\t")[0]
    workbench("withdraw", "case", number)
    assert [run.name for run in project.runs.all()] == ["old"]
