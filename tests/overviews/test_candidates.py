import csv
import io
from math import log2

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from selectolax.lexbor import LexborHTMLParser

from evaluation.domain.overviews import candidates
from tests.overviews.scenes import freeze, judge, project_with, run
from tests.projects import compare, put, report

TASKS = [f"t{n}" for n in range(8)]
PAGE = "/p/p/reports/candidates/"


@pytest.fixture
def project(db):
    """The answer is a. The baseline has it second; `up` has it first, and `down` loses it for six tasks."""
    project = project_with(TASKS)
    run(project, "old", **dict.fromkeys(TASKS, "ba"))
    run(project, "up", **dict.fromkeys(TASKS, "ab"))
    run(project, "down", **dict.fromkeys(TASKS[:6], "b"), **dict.fromkeys(TASKS[6:], "ba"))
    run(project, "unread", **dict.fromkeys(TASKS, "bac"))
    judge(project, **dict.fromkeys(TASKS, "a2 b0"))
    return project


def test_each_candidate_has_its_verdict_and_a_p_corrected_by_holms_method(project, workbench):
    rows = workbench("report", "p", "old", "up", "down", "unread", "--json").json["candidates"]
    assert [(row["name"], row["verdict"]) for row in rows] == [("up", "ship"), ("down", "hold"), ("unread", "review")]
    scores, second = [row["measures"]["nDCG@10"] for row in rows], 1 / log2(3)
    assert [each["candidate"] for each in scores] == pytest.approx([1, second / 4, second])
    # When n tasks all move one way, 2 of the 2^n sign patterns are as extreme.
    assert [each["p"] for each in scores] == [2 / 256, 2 / 64, 1]
    assert [(each["p_holm"], each["significant"]) for each in scores] == [(6 / 256, True), (4 / 64, False), (1, False)]


def test_a_win_over_a_cut_off_baseline_is_not_called_significant(project, workbench):
    run(project, "cut", t0="ab")
    found = workbench("report", "p", "cut", "up", "down", "--json").json
    scores = found["candidates"][0]["measures"]["nDCG@10"]
    assert (scores["p_holm"], scores["significant"], found["candidates"][0]["verdict"]) == (4 / 128, False, "review")
    assert found["notes"][0].startswith("Incomplete: 'cut'.")


def test_a_row_agrees_with_the_candidates_own_report(project, workbench):
    for row in workbench("report", "p", "old", "up", "down", "unread", "-m", "AP", "--json").json["candidates"]:
        own = report(project, "old", row["name"], ["AP"])
        assert [row[key] for key in ("verdict", "reasons", "open")] == [own[k] for k in ("verdict", "reasons", "open")]
        for key in ("baseline", "candidate", "interval", "p"):
            assert row["measures"]["AP"][key] == pytest.approx(own["measures"]["AP"][key])


def test_a_verdict_keeps_the_policy_that_its_comparison_began_under(project, workbench):
    compare(project, "old", "down")
    put(project, "policy", 'headline = "RR@10"\ntolerance = 0.9')
    found = workbench("report", "p", "old", "down", "up", "--json").json
    assert (found["headline"], found["candidates"][0]["verdict"]) == ("RR@10", "hold")
    assert found["notes"] == ["The verdict on 'down' keeps policy 1, which it began under."]
    later = workbench("report", "p", "old", "down", "up", "--policy", "latest", "--json").json
    assert later["candidates"][0]["verdict"] == "ship" and "began under policy 1" in later["notes"][0]


def test_the_items_are_read_once_however_many_candidates_there_are(project):
    baseline, *others = project.runs.all()
    comparisons = candidates.begin_all(project, baseline, others)
    with CaptureQueriesContext(connection) as queries:
        candidates.overview(comparisons)
    assert sum("judging_item" in query["sql"] for query in queries) == 1


def test_every_format_has_the_corrected_p_and_keeps_a_name_as_text(project, workbench):
    run(project, "=a|*b*", **dict.fromkeys(TASKS, "ba"))
    text, markdown, table = (
        workbench("report", "p", "old", "up", "=a|*b*", "--format", each).out for each in ("text", "markdown", "csv")
    )
    assert "0.0156" in text and "| 0.0078 | 0.0156 |" in markdown and r"| =a\|\*b\* | ship |" in markdown
    rows = [row for row in csv.DictReader(io.StringIO(table)) if row["measure"] == "nDCG@10"]
    assert [(row["run"], float(row["p_holm"])) for row in rows] == [("up", 4 / 256), ("'=a|*b*", 1)]


@pytest.mark.parametrize(
    ("last", "message"), [("up", "more than once"), ("nope", "no run 'nope'"), ("later", "snapshot 'second'")]
)
def test_one_unfit_candidate_begins_no_comparison(project, workbench, last, message):
    freeze(project, "second", rewritten="a")
    run(project, "later", **dict.fromkeys(TASKS, "a"))
    assert message in workbench("report", "p", "old", "up", last, status=2).err
    assert not project.comparisons.exists()


def test_only_a_post_begins_comparisons_and_each_row_links_to_its_report(project, lead_of):
    lead, runs = lead_of(project), [each.pk for each in project.runs.all()]
    chosen = {"baseline": runs[0], "candidates": runs}
    assert "have not begun" in lead.get(PAGE, chosen).text and not project.comparisons.exists()
    page = LexborHTMLParser(lead.post(PAGE, chosen, follow=True).text)
    links = {link.text(): link.attributes["href"] for link in page.css(".list a")}
    assert links == {str(each.candidate): f"/p/p/reports/{each.pk}/" for each in project.comparisons.all()}
    assert list(links) == ["up", "down", "unread"]
    assert lead.get(PAGE, {"format": "json"}).json()["candidates"][1]["verdict"] == "hold"
