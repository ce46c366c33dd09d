from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evaluation.domain import holdout
from evaluation.domain.evidence.traffic import task_traffic, traffic
from evaluation.domain.evidence.traffic_notes import add_note
from evaluation.domain.withdrawals import withdraw_import
from evaluation.reporting.traffic import charts
from tests.deciding.scenes import signed
from tests.evidence.scenes import AROUND, DAY, HOLDOUT, add_log, launch, searches
from tests.projects import compare, load_case, put
from workbench.accounts.projects import create_project
from workbench.errors import Refused

pytestmark = pytest.mark.django_db
ON = str(DAY)


@pytest.fixture
def project():
    made = create_project("p")
    put(made, "pack", "task,query,group\ninstall,install cli,A\ninvoice,download invoice,A\nleak,leaked access key,B")
    return made


def moved(cell):
    return pytest.approx([cell["before"]["value"], cell["after"]["value"]]), cell["finding"]


def test_the_figures_are_those_counted_by_hand(project):
    add_log(project, launch())
    add_log(project, [searches("install cli", 3, 500, empty=500)], only_empty=True)
    found = traffic(project, day=ON)
    assert found["spans"] == {"days": 14, "before": ["2026-03-02", "2026-03-15"], "after": ["2026-03-17", "2026-03-30"]}
    assert (found["all"]["searches"], found["warnings"]) == (28 * 200, [])
    assert moved(found["all"]["zero_results"]) == ([59 / 200, 19 / 200], "lower")
    install, invoice, leak = found["tasks"]
    assert moved(install["clicks"]) == ([0.2, 0.8], "higher")
    assert moved(install["position"]) == ([3, 1], "lower")
    assert moved(invoice["clicks"]) == ([0.5, 0.5], "unclear")
    assert (leak["clicks"]["finding"], leak["clicks"]["interval"]) == ("too_little", None)
    assert moved(found["groups"][0]["position"]) == ([110 / 45, 130 / 105], "lower")
    assert traffic(project, day=ON, weeks=1)["spans"]["before"] == ["2026-03-09", "2026-03-15"]
    assert traffic(project, day="2026-03-19")["spans"]["days"] == 7
    assert traffic(project)["all"]["zero_results"] == {"value": (14 * 78 + 9000) / 14600, "searches": 14600}


def test_an_imported_log_counts_until_it_is_withdrawn(project, workbench, tmp_path):
    (file := tmp_path / "log.csv").write_text("query,results\nInstall CLI,0\ninstall cli,4\ninstall cli,2\nother,0\n")
    workbench("import", "log", "p", file)
    found = traffic(project, day=ON)
    assert (found["spans"], found["all"]["clicks"], found["all"]["zero_results"]["value"]) == (None, None, 0.5)
    assert found["tasks"][0]["zero_results"] == {"value": 1 / 3, "searches": 3}
    assert "no dates" in found["warnings"][0]
    withdraw_import(project, project.logs.get().source_id)
    assert traffic(project)["all"] is None


def test_a_query_that_two_tasks_share_counts_once_in_their_group(project):
    put(project, "pack", "task,query,role,group\nadmin,install cli,admin,A")
    add_log(project, [searches("install cli", 1, 10)])
    found = traffic(project)
    assert [(row["task"], row["searches"], row["shared"]) for row in found["tasks"]] == [
        ("admin", 10, True),
        ("install", 10, True),
    ]
    assert (found["groups"][0]["searches"], found["tasks_without_traffic"]) == (10, 2)


def test_it_says_what_undermines_a_comparison(project):
    def warnings(day=ON):
        return " ".join(traffic(project, day=day)["warnings"])

    add_log(project, [searches("x", day, 2, tracked=2 * (day < 0)) for day in AROUND if day != 3])
    assert "on 0 days before and 1 after" in warnings() and "100% of searches before and 0% after" in warnings()
    assert "too little traffic to compare the zero-result rate, click rate" in warnings()
    assert "not whole weeks" in warnings("2026-03-27") and "no day after" in warnings("2026-03-30")
    add_log(project, [searches("x", None, 7)])
    add_log(project, [searches("x", 1, 1), searches("x", 5, 1)], format="ubi", name="again")
    assert all(said in warnings() for said in ("no dates: 7 searches", "twice: 'log.csv', 'again'", "(table, ubi)"))
    notes = [("launch", 0, "own"), ("tracking", 0, "beacon"), ("launch", 14, "synonyms"), ("tracking", -15, "early")]
    for kind, offset, text in notes:
        add_note(project, kind=kind, day=str(DAY + timedelta(offset)), text=text, by="lead")
    assert [text for *_, text in notes if f": {text}" in warnings()] == ["beacon", "synonyms"]
    marks = charts(traffic(project, day=ON))[0]["notes"]
    assert [(mark["number"], mark["x"]) for mark in marks] == [(2, 50), (3, 50), (4, 100)]
    for bad in ({"day": "31/03/2026"}, {"day": "9999-12-31"}, {"weeks": 0}):
        with pytest.raises(Refused):
            traffic(project, **bad)


def test_the_day_is_the_decisions_until_its_launch_is_noted():
    project = load_case("better-average", judged=True)
    add_log(project, launch())
    decision = signed(project)
    add_note(project, kind="launch", day="2026-03-23", text="Something else", by="lead")
    found = traffic(project, decision)
    assert (found["day"], found["day_from"], found["spans"]) == (str(decision.created_at.date()), "decision", None)
    add_note(project, kind="launch", day=ON, text="Live", by="lead", decision=decision.pk)
    found = traffic(project, decision)
    assert (found["day"], found["day_from"]) == (ON, "launch") and "to hold" in found["warnings"][0]
    assert traffic(project)["day"] == "2026-03-23"


@pytest.mark.parametrize("day", [ON, ""])
def test_nothing_says_how_a_holdout_task_did_even_after_a_reveal(day):
    def figures(slug, secret):
        project = load_case("better-average", slug=slug)
        put(project, "pack", HOLDOUT)
        holdout.reveal(compare(project), "lead")
        add_log(project, launch() + secret)
        assert task_traffic(project.tasks.get(case_id="secret")) is None
        return traffic(project, day=day)

    found = figures("busy", [searches("Close account", day, 900, 30 + day, 100, 4) for day in range(-30, 30)])
    assert found == figures("quiet", [])
    assert found["holdout"] == 1 and "secret" not in str(found) and "Account" not in str(found)


def test_a_whole_log_is_summed_only_once(project):
    add_log(project, launch())
    traffic(project)
    with CaptureQueriesContext(connection) as queries:
        traffic(project, day=ON)
    [read] = [each["sql"] for each in queries if 'FROM "judging_traffic"' in each["sql"]]
    assert "json_each" in read or "ANY" in read
