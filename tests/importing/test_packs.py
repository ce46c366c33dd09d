import pytest

from judging.domain.status import status
from judging.domain.tasks.packs import Grades, GradesAtStake, current_tasks, pack_number
from tests.importing.sites import PACK, everything, run_of, small_project, states
from tests.projects import put
from workbench.accounts.projects import create_project
from workbench.errors import BadFile

pytestmark = pytest.mark.django_db
REWORDED = "task,query,acceptance\nt,reset key,A new key works.\n"


def tasks(project):
    return {task.case_id: task.queries for task in current_tasks(project)}


@pytest.fixture
def graded():
    project = small_project(pooled=("a",))
    put(project, "judgments", "task,doc,grade\nt,a,2\n")
    return project


def test_an_import_adds_and_updates_and_retires_only_when_asked(graded):
    put(graded, "pack", "task,query\nu,other\n")
    assert (tasks(graded), pack_number(graded)) == ({"t": ["reset key"], "u": ["other"]}, 2)
    put(graded, "pack", "task,query\nu,other\nu,another\n", replace=True)
    assert (tasks(graded), states(graded)) == ({"u": ["other", "another"]}, {})
    put(graded, "pack", PACK)
    assert states(graded) == {"a": ("settled", 2)}


def test_the_same_pack_again_makes_no_version(graded):
    before = everything()
    assert not put(graded, "pack", PACK).changed
    assert everything() == before


def test_an_earlier_pack_keeps_what_it_said(graded):
    put(graded, "pack", REWORDED, grades=Grades.KEEP)
    said = [pack.changes.get().details["acceptance"] for pack in graded.packs.all()]
    assert said == ["The key is replaced.", "A new key works."]


@pytest.mark.parametrize("column", ["acceptance", "version", "role", "locale", "filters"])
def test_changing_a_graded_tasks_conditions_stops_and_asks(graded, column):
    before = everything()
    with pytest.raises(GradesAtStake, match="1 graded task: 't'"):
        put(graded, "pack", f"task,query,{column}\nnew,other,x\nt,reset key,x\n")
    assert everything() == before


@pytest.mark.parametrize(("choice", "state"), [(Grades.KEEP, ("settled", 2)), (Grades.REGRADE, ("stale", None))])
def test_grades_are_kept_or_go_stale_as_chosen(graded, choice, state):
    put(graded, "pack", REWORDED, grades=choice)
    assert states(graded) == {"a": state}


def test_going_back_to_the_old_conditions_brings_their_grades_back(graded):
    put(graded, "pack", REWORDED, grades=Grades.REGRADE)
    put(graded, "pack", PACK)
    assert states(graded) == {"a": ("settled", 2)}


def test_queries_groups_marks_and_volume_change_without_asking(graded):
    put(graded, "pack", "task,query,group,critical,volume\nt,reset key,head,yes,5\nt,new key,,,\n")
    assert states(graded) == {"a": ("settled", 2)}
    assert (status(graded)["tasks"], status(graded)["queries"]) == (1, 2)


def test_a_bare_list_is_a_pack_whose_rows_match_existing_tasks(graded):
    outcome = put(graded, "pack", "reset key\nprice, with tax\n")
    assert tasks(graded) == {"t": ["reset key"], "price-with-tax": ["price, with tax"]}
    assert outcome.notes == ["No acceptance condition yet for 1 task: 'price-with-tax'."]


def test_one_query_under_two_reader_conditions_is_two_tasks():
    project, file = create_project("p"), "query,role\ndelete,admin\ndelete,guest\n"
    put(project, "pack", file)
    assert [task.role for task in current_tasks(project)] == ["admin", "guest"]
    assert not put(project, "pack", file).changed
    with pytest.raises(BadFile, match=r"line 2: .*Add a 'task' column"):
        put(project, "run", run_of("a", query="delete"), name="r")


def test_a_task_cannot_gain_a_second_mark(graded):
    put(graded, "pack", "task,query,critical\nt,reset key,yes\n")
    with pytest.raises(BadFile, match="both critical and holdout"):
        put(graded, "pack", "task,query,holdout\nt,reset key,yes\n")


def test_a_run_with_query_text_makes_the_first_pack_and_no_later_one():
    project = create_project("p")
    put(project, "run", run_of("a", "b"), name="old")
    put(project, "run", run_of("a") + "other,b\n", name="new")
    assert tasks(project) == {"reset-key": ["reset key"]}
