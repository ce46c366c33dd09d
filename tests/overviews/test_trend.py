from math import log2

import pytest
from selectolax.lexbor import LexborHTMLParser

from evaluation.domain.overviews.trends import trend
from evaluation.reporting.overviews.plots import Scale
from judging.domain.tasks.packs import change_pack
from tests.overviews.scenes import freeze, judge, project_with, run
from tests.projects import compare, put
from workbench.accounts.projects import create_project

SECOND = 1 / log2(3)
PAGE = "/p/p/reports/trend/"


@pytest.fixture
def project(db):
    project = project_with(["t"])
    run(project, "prod", t="ba")
    run(project, "prod", t="ab")
    judge(project, t="a2 b0")
    return project


def column(project, key, **options):
    return [point[key] for point in trend(project, **options)["points"]]


def test_every_point_is_rescored_on_todays_grades(project):
    assert column(project, "score") == pytest.approx([SECOND, 1])
    judge(project, t="a0 b2")
    assert column(project, "score") == pytest.approx([1, SECOND])
    assert column(project, "change") == [None, pytest.approx(SECOND - 1)]


@pytest.mark.parametrize(
    ("what", "change", "results"),
    [
        ("pack", lambda project: put(project, "pack", "task,query,group\nt,t,head\n"), "ab"),
        ("snapshot", lambda project: freeze(project, "second", rewritten="f"), "ab"),
        ("depth", lambda project: None, "a"),
    ],
)
def test_the_line_breaks_and_says_why(project, lead_of, workbench, what, change, results):
    change(project)
    run(project, "prod", t=results)
    last = workbench("trend", "p", "--json").json["points"][-1]
    assert ([each["what"] for each in last["breaks"]], last["score"], last["change"]) == ([what], 1, None)
    page = LexborHTMLParser(lead_of(project).get(PAGE).text)
    assert [len(page.css(f"svg .{mark}")) for mark in ("point", "line", "break")] == [3, 1, 1]
    assert not page.css("[style]")
    assert all(last["breaks"][0]["message"] in text for text in (page.text(), workbench("trend", "p").out))


def test_an_old_run_is_not_marked_down_for_tasks_and_queries_added_since(project):
    put(project, "pack", "task,query\nt,t\nt,again\nu,u\n")
    run(project, "prod", t="ab", again="bc", u="bc")
    assert column(project, "score") == pytest.approx([SECOND, 1, 0.25])
    assert (column(project, "tasks"), column(project, "open")[-1]["unjudged"]) == ([1, 1, 2], 3)


def test_a_run_whose_tasks_are_all_retired_has_no_score(project, lead_of):
    change_pack(project, [], retire=["t"])
    assert column(project, "score") == [None, None]
    assert "none of its tasks counts today" in lead_of(project).get(PAGE).text


def test_an_incomplete_run_has_no_score_and_an_empty_one_scores_zero(db):
    project = project_with(["t", "u"])
    for lists in ({"t": "a", "u": "a"}, {"t": "", "u": ""}, {"t": "a"}, {"t": "a", "u": "b"}):
        run(project, "prod", **lists)
    judge(project, t="a2", u="a2")
    assert (column(project, "score"), column(project, "change")) == ([1, 0, None, 0.5], [None, -1, None, None])


def test_a_trend_can_follow_one_name_or_the_last_few_runs(project, workbench):
    run(project, "trial", t="ab")
    assert (column(project, "run", name="prod"), column(project, "run", last=1)) == (["prod", "prod@2"], ["trial"])
    assert "'prod', 'trial'" in workbench("trend", "p", "--run", "nope", status=2).err


def test_each_decision_is_plotted_as_signed_with_its_interval(project, lead_of):
    comparison = compare(project, "prod@1", "prod@2")
    signed = {"comparison": comparison, "policy": comparison.policy, "pack": 1, "headline": "nDCG@10", "reason": "r"}
    figures = {"difference": 0.1, "interval_low": -0.2, "interval_high": 0.2, "verdict": "ship"}
    for choice in ("ship", "hold"):
        project.decisions.create(**signed, **figures, choice=choice, override=choice == "hold")
    chart = LexborHTMLParser(lead_of(project).get(PAGE).text).css("svg.chart")[1]
    whisker = chart.css_first(".whisker").attributes
    low, high, point = float(whisker["y1"]), float(whisker["y2"]), float(chart.css_first("circle").attributes["cy"])
    assert (point - low) / (high - low) == pytest.approx(0.75) and high < low
    assert (len(chart.css("circle")), len(chart.css("rect"))) == (1, 1)


@pytest.mark.parametrize("values", [[0], [1], [0.5, 0.5], [0.611, 0.612], [-0.3, 0.02], [0, 47.5]])
def test_an_axis_holds_its_values_in_a_few_ticks(values):
    ticks = Scale.around(values).ticks
    assert 2 <= len(ticks) <= 7 and ticks[0] <= min(values) + 1e-9 and max(values) <= ticks[-1] + 1e-9


@pytest.mark.parametrize("page", ["trend", "candidates", "content"])
def test_an_empty_page_says_what_to_import(db, lead_of, page):
    shown = LexborHTMLParser(lead_of(create_project("p")).get(f"/p/p/reports/{page}/").text)
    assert shown.css_first(".empty a").text().startswith("Import")
