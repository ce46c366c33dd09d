from evaluation.domain.gathering import catch_up, gather, items_on
from judging.domain.packs import current_tasks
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
