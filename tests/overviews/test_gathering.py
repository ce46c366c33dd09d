from evaluation.domain.gathering import catch_up, gather, items_on
from evaluation.reporting.inputs import GRADE, STATE
from evaluation.scoring.arrays import NO_GRADE, State
from judging.domain.tasks.packs import Grades, current_tasks
from tests.overviews.scenes import freeze, judge, project_with, run
from tests.projects import pool, put


def test_packed_items_equal_those_read_row_by_row_as_pages_change_go_and_return(db):
    project = project_with(["t", "u"])
    for name, pages, rewritten in (("second", "abcde", "a"), ("third", "abcd", "ab"), ("fourth", "abcdf", "")):
        judge(project, t="a2 b0 z1", u="c1 d2")
        put(project, "judgments", "task,doc,grade,reviewer,risk,reason\nu,d,0,ann,yes,Unsafe\n")
        freeze(project, name, pages, rewritten)
        run(project, name, t="abefz", u="cdf")
        pool(project, name)
        tasks = current_tasks(project)
        for each in project.runs.all():
            catch_up(project, each.snapshot)
            expected = [
                [
                    *(tasks.index(item.task), item.destination_id, item.state),
                    *(-1 if grade is None else grade for grade in (item.grade, item.highest)),
                    *(item.flagged, item.digest == "gone", item.held),
                ]
                for item in items_on(project, each.snapshot)
            ]
            assert sorted(gather(project, tasks, [each]).rows.tolist()) == sorted(expected)


def test_grades_given_under_earlier_conditions_count_on_no_snapshot(db):
    project = project_with(["t"])
    judge(project, t="a2")
    old = run(project, "old", t="a")
    pool(project, "old")
    put(project, "pack", "task,query,acceptance\nt,t,Something else.\n", grades=Grades.REGRADE)
    freeze(project, "second", rewritten="f")
    assert gather(project, current_tasks(project), [old]).rows[:, [STATE, GRADE]].tolist() == [[State.STALE, NO_GRADE]]


def test_a_later_task_takes_the_runs_first_list_for_its_request(db):
    project = project_with(["t"])
    put(project, "pack", "task,query\nt,key\nu,key\n")
    put(project, "run", "task,query,doc\nt,key,a\nu,key,b\n", name="old")
    put(project, "pack", "task,query\nv,key\n")
    [facts] = gather(project, current_tasks(project), [project.runs.get()]).runs
    assert facts.results(2) == facts.results(0) != facts.results(1)
