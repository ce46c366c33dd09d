import json
import re

from tests import world as worlds
from tests.api.scripts import GRADES, PAIR, Script
from tests.projects import put, report
from tests.routes import crawl_api, text_of, with_token
from workbench.accounts.models import Role
from workbench.accounts.projects import create_project


def test_the_gate_and_the_report_give_the_verdict_that_the_command_does(project, lead):
    assert lead.send("/gate", PAIR, key="same")["verdict"] == "review"
    lead.upload("judgments", GRADES)
    gate = lead.send("/gate", PAIR, key="same")
    assert (gate["verdict"], gate["reasons"][0]["rule"]) == ("hold", "critical")
    whole = lead.get(f"/comparisons/{gate['comparison']}/report", measure=["P@1", "AP"])
    assert whole == json.loads(json.dumps(report(project, measures=["P@1", "AP"])))


def test_a_mistyped_policy_begins_no_comparison(project, lead):
    assert "no policy version" in lead.send("/gate", PAIR | {"policy": "9"}, 400)["message"]
    assert not project.comparisons.exists()


def test_a_policy_takes_the_defaults_of_its_scale_and_refuses_a_wrong_value(db):
    lead = Script(create_project("binary", top=1), "lena", Role.LEAD)
    lead.send("/policy", {"tolerance": 0}, method="put")
    assert [lead.get("/policy")[key] for key in ("tolerance", "threshold")] == [0, 1]
    assert "gain must be" in lead.send("/policy", {"gain": "steep"}, 400, "put")["message"]
    assert [each["by"] for each in lead.get("/policies")["results"]] == ["lena"]


def test_going_against_the_verdict_must_be_confirmed(lead):
    lead.upload("judgments", GRADES)
    path, ship = f"/comparisons/{lead.send('/comparisons', PAIR)['id']}/decisions", {"choice": "ship", "reason": "Due."}
    assert lead.send(path, ship, 409)["error"] == "needs_override"
    signed = lead.send(path, ship | {"override": True}, 201)
    assert (signed["by"], signed["verdict"], signed["override"]) == ("lena", "hold", True)
    assert lead.get(f"/decisions/{signed['id']}")["verdict_today"] is None


def test_a_reveal_that_changes_the_verdict_stands_and_a_retry_does_not_sign(project, lead):
    put(project, "judgments", GRADES)
    critical = project.tasks.get(critical=True)
    lead.send(
        "/tasks",
        {"tasks": [{"task": critical.case_id, "queries": critical.queries, "critical": False, "holdout": True}]},
    )
    lead.send("/policy", {"headline": "RR@3", "window": 3, "max_lost": 0}, method="put")
    gate = lead.send("/gate", PAIR)
    assert gate["verdict"] == "ship"
    path, ship = f"/comparisons/{gate['comparison']}", {"choice": "ship", "reason": "Due.", "override": True}
    for _ in range(2):
        assert lead.send(f"{path}/decisions", ship, 409, key="a")["error"] == "verdict_changed"
    assert [each["tasks"] for each in lead.get(f"{path}/reveals")["results"]] == [1] and not project.decisions.exists()


def test_no_reply_holds_a_sealed_tasks_lists_or_scores_until_a_reveal(db):
    world = worlds.build()
    lead = with_token(world.people["lead"].member.user)

    def naming_it():
        """A task's own text is no secret, and it is judged like any other."""
        replies = crawl_api(lead, world.samples)
        replies["run"] = 200, {}, text_of(lead.get("/api/v1/projects/world/exports/run", {"name": worlds.RUNS[0]}))
        assert "export data" in replies["run"][2]
        named = (url for url, (_, _, body) in replies.items() if "close account" in body)
        return {url for url in named if not re.search("/tasks|/exports/(pack|sheet|judgments)", url)}

    assert naming_it() == set()
    comparison = f"/api/v1/projects/world/comparisons/{world.samples['comparison_id'][0]}"
    assert lead.generic("POST", f"{comparison}/reveals").json() == {"tasks": 1}
    assert f"{comparison}/report" in (named := naming_it()) and all(url.startswith(comparison) for url in named)
