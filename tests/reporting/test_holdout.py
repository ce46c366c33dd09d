import json

import pytest

from evaluation.domain import comparing, holdout
from evaluation.reporting.text import report_lines
from tests.importing.sites import small_project
from tests.projects import compare, load_case, put, report
from workbench.errors import Refused

pytestmark = pytest.mark.django_db
PACK = "task,query,holdout,group\nt,reset key,no,shown\nsecret-task,secret query,yes,secret-group\n"


def with_holdout(new="secret query,b\n", grades="secret-task,a,2\nsecret-task,b,0\n"):
    """The open task is unchanged, and the sealed one loses its answer."""
    project = small_project(pooled=(), pack=PACK)
    put(project, "run", "query,doc\nreset key,a\nsecret query,a\n", name="old")
    outcome = put(project, "run", "query,doc\nreset key,a\n" + new, name="new")
    assert "secret" not in str(outcome)
    put(project, "judgments", "task,doc,grade\nt,a,2\n" + grades)
    return project


def test_a_sealed_task_is_counted_but_is_in_no_score_row_or_verdict():
    found = report(with_holdout())
    assert (found["verdict"], found["holdout"]["sealed"]) == ("ship", 1)
    assert found["measures"]["nDCG@10"]["candidate"] == 1
    assert "secret" not in json.dumps(found) + "".join(report_lines(found))


def test_the_grades_of_a_sealed_task_change_nothing_in_the_report():
    project = with_holdout()
    before = report(project)
    put(project, "judgments", "task,doc,grade,risk,reason\nsecret-task,a,0,,\nsecret-task,b,2,yes,Harmful\n")
    assert report(project) | {"basis": None} == before | {"basis": None}


@pytest.mark.parametrize(("change", "rule"), [({"grades": "secret-task,a,2\n"}, "open"), ({"new": ""}, "incomplete")])
def test_a_sealed_tasks_unjudged_item_or_missing_list_forces_review_as_a_bare_count(change, rule):
    found = report(with_holdout(**change))
    assert (found["verdict"], [reason["rule"] for reason in found["reasons"]]) == ("review", [rule])
    assert "secret" not in json.dumps(found)


def test_a_sealed_tasks_missing_list_forces_review_in_the_baseline_too():
    found = report(with_holdout(new=""), "new", "old")
    assert (found["verdict"], found["holdout"]["missing"]) == ("review", 1)


def test_a_sealed_dispute_does_not_force_review():
    project = with_holdout()
    put(project, "judgments", "task,doc,grade\nsecret-task,b,2\n", reviewer="ann")
    found = report(project)
    assert (found["verdict"], found["open"]["disputed"]) == ("ship", 1)


def test_a_sealed_tasks_unjudged_item_does_not_turn_a_hold_into_review():
    project = with_holdout(grades="")
    put(project, "judgments", "task,doc,grade\nt,a,0\n")
    found = report(project)
    assert (found["verdict"], found["holdout"]["open"]) == ("hold", 2)


def test_a_reveal_is_logged_and_unseals_one_comparison_only():
    project = with_holdout()
    comparison = compare(project)
    assert [holdout.reveal(comparison, "lee") for _ in range(2)] == [1, 0]
    assert [reveal.by for reveal in comparison.reveals.all()] == ["lee"]
    found = report(project)
    assert (found["verdict"], found["lost"], found["holdout"]["sealed"]) == ("hold", ["secret-task"], 0)
    assert report(project, "new", "old")["holdout"]["sealed"] == 1


def test_a_pack_that_is_all_sealed_has_no_report():
    project = with_holdout()
    put(project, "pack", "task,query,holdout\nt,reset key,yes\n")
    with pytest.raises(Refused, match="Every task is a sealed holdout"):
        report(project)


def test_taking_the_mark_off_and_putting_it_back_is_told_and_wears_the_task_out():
    project = load_case("better-average", judged=True)
    for mark in ("yes", "no") * 3 + ("yes",):
        assert holdout.worn_holdout(project) == []
        put(project, "pack", f"task,query,holdout\nv1,v1 api guide,{mark}")
    assert comparing.UNMARKED in report(project)["notes"] and holdout.worn_holdout(project) == ["v1"]
