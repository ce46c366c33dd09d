"""The two projects in tests/cases, whose answers were worked out apart from the product."""

import pytest

from evaluation.reporting.text import report_lines
from judging.domain.status import status
from tests.data import CASES
from tests.projects import load_case, pool, put, report
from workbench.errors import Refused

pytestmark = pytest.mark.django_db
ANCHORS = CASES / "anchors"
NOTHING_OPEN = {"unjudged": 0, "stale": 0, "partial": 0, "disputed": 0}


def scores(found, name):
    return pytest.approx((found["measures"][name]["baseline"], found["measures"][name]["candidate"]), abs=1e-6)


def decided(found):
    return found["verdict"], [(reason["rule"], reason["task"]) for reason in found["reasons"]]


def test_a_better_average_has_the_published_scores():
    found = report(load_case("better-average", judged=True), measures=["nDCG@3"])
    assert scores(found, "RR@3") == (0.541667, 0.625)
    assert scores(found, "Success@3") == (1, 0.75)
    assert scores(found, "nDCG@3") == (0.708192, 0.733603)
    ranks = {row["task"]: (row["baseline"], row["candidate"]) for row in found["tasks"]}
    assert ranks == {"install": (1 / 3, 1), "invoice": (1 / 3, 1), "v1": (1 / 2, 1 / 2), "leak": (1, 0)}


def test_with_no_judgments_all_thirteen_items_wait_and_no_failure_is_claimed():
    project = load_case("better-average")
    found = report(project)
    assert status(project)["items"]["total"] == 13
    assert decided(found) == ("review", [("open", None)])
    assert found["open"] == NOTHING_OPEN | {"unjudged": 13}
    assert found["standing_failures"] == []


def test_judging_the_critical_task_alone_already_holds_the_release():
    project = load_case("better-average")
    header, *rows = (CASES / "better-average/judgments.csv").read_text().splitlines()
    put(project, "judgments", "\n".join([header, *(row for row in rows if row.startswith("leak"))]))
    found = report(project)
    assert decided(found) == ("hold", [("critical", "leak")])
    assert found["open"]["unjudged"] == 9


def test_a_better_average_is_held_and_the_report_names_what_displaced_the_answer():
    found = report(load_case("better-average", judged=True))
    assert decided(found) == ("hold", [("critical", "leak")])
    assert "displaced by 'keys'" in found["reasons"][0]["message"]
    assert (found["lost"], found["forecast"]) == (["leak"], {"pass": 0})


def test_a_run_ships_against_itself_and_a_standing_failure_heads_the_report():
    project = load_case("better-average", judged=True)
    old, new = report(project, "old", "old"), report(project, "new", "new")
    assert decided(old) == decided(new) == ("ship", [])
    assert old["standing_failures"] == []
    assert new["standing_failures"] == [{"task": "leak", "query": "leaked access key"}]
    assert "Critical task 'leak'" in list(report_lines(new))[1]


def test_anchors_and_query_variants_have_the_worked_scores():
    found = report(load_case("anchors", judged=True), measures=["nDCG@3", "P@3"])
    assert decided(found) == ("ship", [])
    assert scores(found, "RR@3") == (0.5, 0.833333)
    assert scores(found, "nDCG@3") == (0.670175, 0.746451)
    assert scores(found, "P@3") == (0.277778, 0.277778)


def test_queries_can_weigh_the_same_instead_of_tasks():
    project = load_case("anchors", judged=True)
    put(project, "policy", 'headline = "RR@3"\nwindow = 3\nweighting = "query"')
    assert scores(report(project), "RR@3") == (0.5, 0.75)


def test_pooling_another_run_opens_only_what_is_new():
    project = load_case("anchors")
    assert status(project)["items"]["total"] == 6
    put(project, "run", ANCHORS / "risky.csv", name="risky")
    pool(project, "old", "new", "risky", depth=3)
    assert status(project)["items"]["total"] == 7


def test_a_risky_result_holds_a_run_that_has_every_answer_first():
    found = report(load_case("anchors", runs=("old", "risky"), judged=True), "old", "risky")
    assert decided(found) == ("hold", [("risk", "rotate")])
    assert found["measures"]["RR@3"]["candidate"] == 1


@pytest.mark.parametrize(("file", "verdict", "disputed"), [("quibble", "ship", 1), ("second-opinion", "review", 2)])
def test_a_dispute_blocks_only_if_its_ruling_could_change_the_result(file, verdict, disputed):
    project = load_case("anchors", judged=True)
    put(project, "judgments", ANCHORS / f"{file}.csv")
    found = report(project)
    assert (found["verdict"], found["open"]) == (verdict, NOTHING_OPEN | {"disputed": disputed})


def test_a_later_snapshot_stales_the_one_section_that_changed():
    project = load_case("anchors", judged=True)
    put(project, "corpus", ANCHORS / "corpus-later.jsonl")
    for name in ("old", "new"):
        put(project, "run", ANCHORS / f"{name}.csv", name=name, snapshot="latest")
    found = report(project)
    assert (found["verdict"], found["open"]) == ("review", NOTHING_OPEN | {"stale": 1})
    assert decided(report(project, "old@1", "new@1")) == ("ship", [])
    with pytest.raises(Refused, match="run both on one snapshot"):
        report(project, "old@1", "new")
