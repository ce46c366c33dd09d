"""The home page and the forms lead on to the next step."""

import pytest

from evaluation.domain.decisions.deciding import Intent, sign
from tests.data import CASES
from tests.pages.forms import fields_of, html, submit
from tests.projects import compare, load_case, person, put
from workbench.accounts.models import Role
from workbench.accounts.projects import create_project
from workbench.jobs import running

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("choice", "advice", "baseline"), [("hold", "Repair the ranker", "old"), ("ship", "For the next change", "new")]
)
def test_after_a_decision_the_next_run_meets_the_search_that_is_live(signed_in, choice, advice, baseline):
    project = load_case("better-average", judged=True)
    client, comparison = signed_in(person(project, "lead", Role.LEAD)), compare(project)
    assert "is not signed yet" in client.get("/p/case/").text
    sign(comparison, Intent(choice, "lead", "Seen.", override=choice == "ship"))
    assert advice in client.get("/p/case/").text

    put(project, "run", CASES / "better-average/old.csv", name="next")
    assert "next has not been compared" in html(client.get("/p/case/")).text()
    offered = fields_of(client.get("/p/case/reports/"), "main form[method=post]")
    assert [project.runs.get(pk=offered[side][0]).name for side in ("baseline", "candidate")] == [baseline, "next"]


def test_a_lead_is_told_when_there_are_too_few_people_for_the_reviews(signed_in):
    project = load_case("better-average", reviews=2)
    client = signed_in(person(project, "lead", Role.LEAD))
    assert "Invite someone" in client.get("/p/case/").text
    person(project, "ann")
    assert "Invite someone" not in client.get("/p/case/").text


def test_tasks_are_written_one_after_another(signed_in):
    project = load_case("better-average")
    client = signed_in(person(project, "ed", Role.EDITOR))
    page = submit(client, "/p/case/tasks/new/", case_id="csv", queries="read csv", another="")
    assert page.redirect_chain == [("/p/case/tasks/new/", 302)]
    assert project.tasks.get(case_id="csv").queries == ["read csv"]


def test_a_task_needs_only_a_query_and_is_not_added_twice_by_mistake(signed_in):
    project = create_project("case")
    client = signed_in(person(project, "ed", Role.EDITOR))
    assert html(client.get("/p/case/")).css_first("main .primary").attributes["href"] == "/p/case/tasks/new/"
    assert "That makes 1 task." in submit(client, "/p/case/tasks/new/", queries="Read CSV").text
    assert "for the same reader" in submit(client, "/p/case/tasks/new/", queries="Read CSV", acceptance="Lost").text
    submit(client, "/p/case/tasks/new/", queries="Read CSV", version="2")
    tasks = project.tasks.order_by("id").values_list("case_id", "version", "acceptance")
    assert list(tasks) == [("read-csv", "", ""), ("read-csv-1", "2", "")]


def test_an_abandoned_comparison_is_named_until_its_judging_is_stopped(signed_in):
    project = load_case("better-average")
    client = signed_in(person(project, "lead", Role.LEAD))
    compare(project)
    assert "An earlier comparison" not in client.get("/p/case/").text
    put(project, "run", CASES / "better-average/old.csv", name="next")
    report = f"/p/case/reports/{compare(project, 'old', 'next').pk}/"
    assert "An earlier comparison" in client.get(report).text
    assert "An earlier comparison" not in signed_in(person(project, "ed", Role.EDITOR)).get("/p/case/").text
    client.post(html(client.get("/p/case/")).css_first("form.notice").attributes["action"])
    assert list(project.pools.values_list("is_open", flat=True)) == [False, True]
    assert "An earlier comparison" not in client.get("/p/case/").text


def test_a_report_with_no_grades_shows_no_scores_and_says_when_the_runs_are_alike(signed_in):
    project = load_case("better-average")
    client, comparison = signed_in(person(project, "lead", Role.LEAD)), compare(project)
    page = client.get(f"/p/case/reports/{comparison.pk}/").text
    assert "Nothing is graded yet" in page and "0.000" not in page and "the same top" not in page
    put(project, "run", CASES / "better-average/old.csv", name="same")
    alike = compare(project, "old", "same")
    assert "the same top 3" in client.get(f"/p/case/reports/{alike.pk}/").text


def test_a_ranker_is_ticked_for_capture_again_once_its_settings_change(signed_in):
    project = load_case("better-average")
    client = signed_in(person(project, "lead", Role.LEAD))
    submit(client, "/p/case/rankers/new/sqlite-fts5/", name="mine")
    submit(client, "/p/case/rankers/")
    running.run(project.jobs.last().pk)
    assert "rankers" not in fields_of(client.get("/p/case/rankers/"), "main form[method=post]")
    page = submit(client, f"/p/case/rankers/{project.rankers.get().pk}/", sections="on")
    assert "changed since its last run" in page.text and "rankers" in fields_of(page, "main form[method=post]")
