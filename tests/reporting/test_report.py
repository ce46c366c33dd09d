import json
from math import log2

import pytest

from evaluation.reporting.text import report_lines
from judging.domain.tasks.packs import change_pack
from tests.importing.sites import corpus, run_of, small_project
from tests.projects import compare, put, report
from workbench.errors import Refused

pytestmark = pytest.mark.django_db
TWO_TASKS = "task,query,group,volume\nt,reset key,head,30\nu,other,tail; head,10\n"


def two_tasks(new, **options):
    project = small_project(pooled=(), pack=TWO_TASKS)
    put(project, "run", "query,doc\nreset key,a\nother,b\n", name="old")
    put(project, "run", "query,doc\n" + new, name="new", **options)
    put(project, "judgments", "task,doc,grade\nt,a,2\nu,b,2\nu,c,0\n")
    return project


def rules(found):
    return found["verdict"], [reason["rule"] for reason in found["reasons"]]


def ndcg(found):
    return found["measures"]["nDCG@10"]["baseline"], found["measures"]["nDCG@10"]["candidate"]


@pytest.mark.parametrize("sides", [("old", "new"), ("new", "old")])
def test_a_query_left_out_of_either_run_forces_review(sides):
    found = report(two_tasks("reset key,a\n"), *sides)
    assert rules(found) == ("review", ["incomplete"])
    assert found["missing"] == [{"task": "u", "query": "other"}]


@pytest.mark.parametrize(("new", "options"), [("other,\n", {}), ("", {"missing_is_empty": True})])
def test_no_results_scores_zero_and_stays_in_the_mean(new, options):
    found = report(two_tasks("reset key,a\n" + new, **options))
    assert (rules(found), ndcg(found)) == (("hold", ["tolerance"]), (1, 0.5))


def test_a_failure_that_no_missing_list_could_undo_is_a_hold():
    project = two_tasks("other,c\n")
    assert rules(report(project)) == ("hold", ["tolerance"])


def test_a_candidate_that_finds_nothing_acceptable_is_held_even_against_itself():
    project = two_tasks("reset key,\nother,c\n")
    assert rules(report(project, "new", "new")) == ("hold", ["coverage"])


def test_lost_tasks_block_only_beyond_the_limit():
    project = two_tasks("reset key,a\nother,c\n")
    put(project, "policy", "tolerance = 1")
    assert (rules(report(project)), report(project)["lost"]) == (("ship", []), ["u"])
    put(project, "policy", "tolerance = 1\nmax_lost = 0")
    put(project, "run", "query,doc\nreset key,a\nother,c\n", name="new")
    assert rules(report(project)) == ("hold", ["coverage"])


def test_tasks_can_weigh_by_volume_and_each_group_is_reported_alone():
    project = two_tasks("reset key,a\nother,c\n")
    put(project, "policy", 'weighting = "volume"')
    found = report(project)
    assert ndcg(found) == (1, 0.75)
    assert [(row["group"], row["candidate"]) for row in found["groups"]] == [("head", 0.75), ("tail", 0)]
    assert found["mean_of_groups"]["candidate"] == 0.375


@pytest.mark.parametrize(("treatment", "score"), [("zero", 0.5), ("condensed", 1)])
def test_an_unjudged_item_counts_as_the_policy_says_and_forces_review(treatment, score):
    project = small_project(pooled=("b", "a"))
    put(project, "policy", f'headline = "RR@10"\nunjudged = "{treatment}"')
    put(project, "judgments", "task,doc,grade\nt,a,2\n")
    found = report(project, "old", "old", ["Judged@10"])
    assert (rules(found), found["measures"]["RR@10"]["baseline"]) == (("review", ["open"]), score)
    assert found["measures"]["Judged@10"]["baseline"] == 0.5


def test_an_item_short_of_its_reviews_forces_review():
    project = small_project(pooled=("a",), reviews=2)
    put(project, "judgments", "task,doc,grade\nt,a,2\n")
    found = report(project, "old", "old")
    assert (rules(found), found["open"]["partial"], ndcg(found)) == (("review", ["open"]), 1, (1, 1))


def test_a_repeated_destination_keeps_its_place_and_earns_once():
    project = small_project(pooled=("a", "a", "b"))
    put(project, "judgments", "task,doc,grade\nt,a,2\nt,b,2\n")
    assert ndcg(report(project, "old", "old"))[0] == pytest.approx((1 + 1 / 2) / (1 + 1 / log2(3)))


def test_a_removed_document_leaves_the_ideal_and_one_that_no_snapshot_held_stays():
    project = small_project(pooled=("a",))
    put(project, "judgments", "task,doc,grade\nt,a,2\nt,b,2\nt,elsewhere,2\n")
    put(project, "corpus", corpus(a="Alpha", c="Gamma"))
    put(project, "run", run_of("a"), name="new", snapshot="latest")
    assert ndcg(report(project, "old", "old"))[0] == pytest.approx(1 / (1 + 1 / log2(3) + 1 / 2))
    assert ndcg(report(project, "new", "new"))[0] == pytest.approx(1 / (1 + 1 / log2(3)))


def test_a_grade_first_given_on_a_later_snapshot_counts_on_an_earlier_one_with_the_same_text():
    project = small_project(pooled=("a",))
    put(project, "corpus", corpus(a="Alpha", b="Beta", c="Changed"))
    put(project, "judgments", "task,doc,grade\nt,a,2\nt,b,2\nt,c,2\n")
    assert ndcg(report(project, "old", "old"))[0] == pytest.approx(1 / (1 + 1 / log2(3)))


def test_a_run_outlives_edits_to_the_pack_while_its_requests_match():
    project = two_tasks("reset key,a\nother,b\n")
    assert rules(report(project)) == ("ship", [])
    put(project, "pack", "task,query,acceptance\nt,reset key,Reworded\n", grades="keep")
    assert rules(report(project)) == ("ship", [])
    put(project, "pack", "task,query,role\nu,other,admin\n", grades="keep")
    assert rules(report(project)) == ("review", ["incomplete", "incomplete"])
    change_pack(project, [], retire=["u"])
    assert rules(report(project)) == ("ship", [])


def test_a_comparison_with_no_tasks_is_an_error_whether_or_not_it_has_begun():
    project = two_tasks("reset key,a\nother,b\n")
    compare(project)
    change_pack(project, [], retire=["t", "u"])
    for candidate in ("new", "old"):
        with pytest.raises(Refused, match="no tasks"):
            report(project, "old", candidate)


def test_a_report_says_when_content_was_not_frozen_or_is_not_in_the_snapshot():
    unfrozen = report(small_project("", slug="unfrozen"), "old", "old")
    assert "Content was not frozen" in unfrozen["notes"][0]
    lacking = report(small_project(pooled=("a", "elsewhere")), "old", "old")
    assert (lacking["not_in_snapshot"], lacking["open"]["unjudged"]) == (1, 2)


def test_runs_with_no_results_at_all_can_be_compared():
    project = small_project(pooled=("",))
    assert rules(report(project, "old", "old", ["AP", "bpref", "RBP", "ERR@5", "R@5"])) == ("hold", ["coverage"])


def test_a_report_is_repeatable_plain_json_that_states_its_definitions_and_revision():
    project = two_tasks("reset key,a\nother,c\n")
    first = report(project)
    assert json.loads(json.dumps(first, allow_nan=False)) == report(project)
    text = "\n".join(report_lines(first))
    for words in ("2^grade − 1", "from grade 2", "top 10", "each task weighs the same", "counts as 0", "0 unjudged"):
        assert words in text
    put(project, "judgments", "task,doc,grade\nu,c,1\n")
    assert report(project)["basis"]["revision"] > first["basis"]["revision"]
