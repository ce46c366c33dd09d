from math import log2

import pytest

from judging.domain.results.runs import find_run
from tests.overviews.scenes import freeze, judge, project_with, run

SECOND = 1 / log2(3)
OLD = {"ranked": "ab", "edited": "cb", "deleted": "db", "steady": "ab", "moved": "db"}
NEW = {"ranked": "ba", "edited": "b", "deleted": "b", "steady": "ab", "moved": "gb"}


@pytest.fixture
def project(db):
    """The second snapshot rewrites c, removes d and adds g."""
    project = project_with(OLD)
    run(project, "old", **OLD)
    judge(project, **{task: f"{pages[0]}2 b0" for task, pages in OLD.items()})
    freeze(project, "second", pages="abcefg", rewritten="c")
    run(project, "new", **NEW)
    return project


def content(workbench, *options):
    return workbench("report", "p", "old", "new", "--content", "--json", *options).json


def test_it_tells_a_ranking_regression_from_a_changed_page(project, workbench):
    judge(project, edited="c0", moved="g2")
    found = content(workbench)
    assert {r["task"]: (r["old_on_old"], r["old_on_new"], r["new_on_new"], r["finding"]) for r in found["tasks"]} == {
        "ranked": (1, 1, pytest.approx(SECOND), "ranking"),
        "edited": (1, 0, 0, "content"),
        "deleted": (1, 0, 0, "content"),
        "steady": (1, 1, 1, "same"),
        "moved": (1, 0, 1, "same"),
    }
    overall = found["measures"]["nDCG@10"]
    assert [overall[step]["difference"] for step in ("content", "ranking")] == pytest.approx([-3 / 5, SECOND / 5])
    assert "verdict" not in found and not project.comparisons.exists()


def test_a_rewritten_page_that_still_answers_leaves_the_ranking_to_blame(project, workbench):
    def edited():
        return next((row["finding"], row["open"]) for row in content(workbench)["tasks"] if row["task"] == "edited")

    assert edited() == ("content", 1)
    judge(project, edited="c2")
    assert edited() == ("ranking", 0)


@pytest.mark.parametrize("format", ["text", "markdown", "csv"])
def test_it_names_the_results_that_changed_or_were_removed(project, workbench, format):
    out = workbench("report", "p", "old", "new", "--content", "--format", format).out
    assert "'c' has other text (grade 2 before, ungraded now)." in out and "'d' was removed (grade 2 before)." in out
    assert format == "csv" or "has no verdict" in out


def test_a_lead_pools_the_new_text_even_of_a_page_that_only_the_baseline_returns(project, lead_of):
    def queue():
        return sorted((i.task.case_id, i.destination.doc) for i in project.items.filter(queued=True, wanted__gt=0))

    lead = lead_of(project)
    url = f"/p/p/reports/content/?baseline={find_run(project, 'old').pk}&candidate={find_run(project, 'new').pk}"
    page = lead.get(url).text
    assert "no verdict" in page and "1 stale" in page and "Pool what needs judging" in page and queue() == []
    assert "Judge the open items" in lead.post(url, follow=True).text
    assert queue() == [("edited", "c"), ("moved", "g")]
    assert lead.post(url).status_code == 302 and len(queue()) == 2


def test_the_command_pools_only_when_asked(project, workbench):
    assert (content(workbench)["unpooled"], content(workbench, "--pool")["unpooled"]) == (True, False)


def test_a_page_that_an_earlier_snapshot_lacks_earns_nothing_there(project, workbench):
    judge(project, moved="g2")
    rows = workbench("report", "p", "new", "old", "--content", "--json").json["tasks"]
    assert [(row["old_on_old"], row["old_on_new"]) for row in rows if row["task"] == "moved"] == [(1, 0)]


def test_a_query_that_a_run_lacks_is_left_out_and_counted(project, workbench):
    run(project, "new", ranked="ba")
    found = content(workbench)
    assert ([row["task"] for row in found["tasks"]], found["notes"]) == (
        ["ranked"],
        ["Left out because a run has no list: 4 queries."],
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("report p old new", "run both on one snapshot"),
        ("gate p old new", "run both on one snapshot"),
        ("report p old old --content", "same content"),
        ("report p old new new --content", "one candidate"),
        ("report p old old --pool", "goes with --content"),
    ],
)
def test_the_two_kinds_of_comparison_refuse_each_others_runs(project, workbench, arguments, message):
    assert message in workbench(*arguments.split(), status=2).err
