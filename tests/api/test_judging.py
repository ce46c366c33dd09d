import pytest

from tests.api.scripts import PAIR, Script
from tests.projects import grade, item_of, load_case, person
from workbench.accounts.models import Role


@pytest.fixture
def project(db):
    return load_case("better-average", reviews=2)


def test_a_reviewer_works_through_the_queue_and_learns_what_the_rest_waits_for(project):
    ann = Script(project, "ann")
    total = ann.get("/queue")["left"]
    assert ann.send("/queue/next", {"count": 2}) == ann.send("/queue/next", {"count": 2})
    while (hand := ann.send("/queue/next"))["cards"]:
        for card in hand["cards"]:
            assert card["html"] and ann.send("/judgments", {"item": card["item"], "grade": 1})["judgment"]["grade"] == 1
    assert hand["waiting"]["another_person"] == len(ann.all_of("/judgments", limit=5)) == total
    assert Script(project, "bob").get("/judgments")["results"] == []


def test_answers_follow_the_rules_of_the_judging_page(project):
    ann, item = Script(project, "ann"), {"item": item_of(project, "install", "install").key}
    assert "0 to 2" in ann.send("/judgments", item | {"grade": 3}, 400)["message"]
    assert "harm" in ann.send("/judgments", item | {"grade": 0, "risk": True}, 400)["message"]
    assert "takes none" in ann.send("/judgments", item | {"grade": 0, "action": "later"}, 422)["message"]
    assert ann.send("/judgments", item | {"action": "unsure", "codes": ["step"]})["judgment"]["codes"] == ["step"]
    assert ann.send("/judgments", item | {"action": "undo"})["judgment"] is None
    ann.send("/judgments", {"item": "0" * 16, "grade": 1}, 404)


def test_a_ruling_settles_a_dispute_and_a_second_editor_is_told_of_it(project, lead):
    item = item_of(project, "install", "install")
    grade(person(project, "ann"), item, 0)
    grade(person(project, "bob"), item, 2)
    [row] = lead.get("/items")["results"]
    assert [(said["by"], said["grade"]) for said in row["history"]] == [("ann", 0), ("bob", 2)]
    ruling = {"items": [{"item": row["item"], "seen": row["seen"]}], "grade": 2, "reason": "It has the steps."}
    lead.send("/rulings", ruling)
    assert "lena ruled" in Script(project, "eve", Role.EDITOR).send("/rulings", ruling, 409)["message"]
    assert [lead.get(f"/items/{item.key}")[name] for name in ("state", "grade")] == ["settled", 2]


def test_whoever_reads_anothers_grade_is_no_longer_offered_the_item(project, lead):
    item, ruled = item_of(project, "install", "install"), item_of(project, "install", "cli-faq")
    grade(person(project, "ann"), item, 2)
    lead.send("/rulings", {"items": [{"item": ruled.key}], "grade": 1, "reason": "Background."})
    comparison = lead.send("/comparisons", PAIR)["id"]
    signed = {"choice": "hold", "reason": "Not yet.", "override": True}
    decision = f"/decisions/{lead.send(f'/comparisons/{comparison}/decisions', signed, 201)['id']}"
    lead.send("/pools", {"runs": ["old", "new"]})
    shown = {
        "/items?queue=open": set(),
        f"/items/{item.key}": {item.pk},
        "/rulings": {ruled.pk},
        **{key: {item.pk, ruled.pk} for key in ("/exports/judgments", f"{decision}/record", f"{decision}/bundle")},
    }
    for number, (path, exposed) in enumerate(shown.items()):
        reader = Script(project, f"reader{number}", Role.LEAD)
        left = reader.get("/queue")["left"]
        assert reader.client.get(reader.root + path).status_code == 200
        assert set(reader.reviewer.exposures.values_list("item", flat=True)) == exposed, path
        assert reader.get("/queue")["left"] == left - (item.pk in exposed), path
    assert "ann" not in str(lead.get("/items", queue="open"))
