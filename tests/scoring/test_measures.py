from math import log2

import pytest

from evaluation.scoring.measures import Measure, Scorer, task_weights
from tests.scoring.worlds import Task, World
from workbench.errors import Refused

GRADES = {"a": 0, "b": 3, "c": None, "d": 1, "e": 2}
EVERY_MEASURE = ["nDCG@5", "nDCG", "RR", "P@5", "Success@5", "Judged@5", "R@5", "AP", "bpref", "DCG", "ERR@5", "RBP"]


def score(name, shown, grades=GRADES, gone="", **options):
    items, tasks, lists, _ = World([Task(grades, [shown], [shown], gone=gone)], top=3).arrays()
    return Scorer(items, tasks, **{"threshold": 1, **options}).per_query(Measure.parse(name), lists).item()


@pytest.mark.parametrize(
    ("written", "name", "depth"),
    [
        (" ndcg@10 ", "nDCG@10", 10),
        ("MRR@3", "RR@3", 3),
        ("judged@10", "Judged@10", 10),
        ("NDCG_EXP@10", "nDCG_exp@10", 10),
        ("map", "AP", None),
        ("rbp(p=0.8)", "RBP", None),
        ("RBP(.95)@20", "RBP(p=0.95)@20", 20),
    ],
)
def test_a_measure_has_one_name(written, name, depth):
    measure = Measure.parse(written)
    assert (measure.name, measure.depth) == (name, depth)
    assert Measure.parse(name) == measure
    assert (f"top {depth}" if depth else "whole list") in measure.definition


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("", "not a measure"),
        ("ndcg_cut_10", "Did you mean nDCG"),
        ("P@-1", "not a measure"),
        ("P", "needs a depth"),
        ("P@0", "from 1 to"),
        ("P@99999999", "from 1 to"),
        ("bpref@10", "no depth"),
        ("RBP(p=1)", "below 1"),
        ("AP(p=0.5)", "only RBP"),
    ],
)
def test_a_bad_name_is_refused(written, message):
    with pytest.raises(Refused, match=message):
        Measure.parse(written)


@pytest.mark.parametrize(
    ("shown", "dcg", "err"), [("abcde", 6.007743, 0.449609), ("cb", 4.416508, 0.4375), ("b", 7, 0.875), ("c", 0, 0)]
)
def test_dcg_and_err_match_what_opensearch_gives(shown, dcg, err):
    assert (score("DCG@5", shown), score("ERR@5", shown)) == pytest.approx((dcg, err), abs=1e-6)


def test_gain_applies_to_dcg_and_ndcg_unless_the_name_fixes_it():
    assert score("DCG@4", "abcde", gain="linear") == pytest.approx(3 / log2(3) + 1 / log2(5))
    assert score("nDCG@5", "abcde", gain="linear") == pytest.approx(0.650412, abs=1e-6)
    assert score("nDCG_exp@5", "abcde", gain="linear") == pytest.approx(0.639612, abs=1e-6)


def test_rbp_counts_acceptable_results():
    assert score("RBP", "abcde") == pytest.approx(0.16 + 0.1024 + 0.08192)
    assert score("RBP(p=0.5)", "abcde", threshold=2) == pytest.approx(1 / 4 + 1 / 32)
    assert score("RBP(p=0.5)@4", "abcde", threshold=2) == pytest.approx(1 / 4)


@pytest.mark.parametrize("unjudged", ["zero", "condensed"])
@pytest.mark.parametrize("name", EVERY_MEASURE)
def test_no_list_and_no_items_score_nothing(name, unjudged):
    cases = (("", GRADES), (None, GRADES), ("", {}), ("xy", {}))
    assert [score(name, shown, grades, unjudged=unjudged) for shown, grades in cases] == [0, 0, 0, 0]


def test_a_repeat_keeps_its_place_and_earns_nothing():
    assert score("DCG@3", "bbd") == score("DCG@3", "bbd", unjudged="condensed") == 7.5
    assert (score("P@2", "bbd"), score("Judged@4", "bbcc")) == (0.5, 0.5)
    assert score("RR@3", "ccb", unjudged="condensed") == 0.5  # Only the first c is left out.


def test_condensing_closes_gaps_before_the_cut_but_leaves_judged_alone():
    assert (score("RR@2", "cxab"), score("RR@2", "cxab", unjudged="condensed")) == (0, 0.5)
    assert score("Judged@3", "cxab", unjudged="condensed") == pytest.approx(1 / 3)


@pytest.mark.parametrize("name", ["nDCG@5", "R@5", "AP", "bpref"])
def test_a_document_that_left_the_snapshot_leaves_the_ideal(name):
    assert score(name, "ed") < 0.7
    assert score(name, "ed", gone="b") == score(name, "edb", gone="b") == pytest.approx(1)


def test_a_measure_scores_the_same_after_one_that_reads_other_grades():
    items, tasks, lists, _ = World([Task(GRADES, ["be"], ["be"], gone="b")], top=3).arrays()
    scorer = Scorer(items, tasks, threshold=1)
    found = [scorer.per_query(Measure.parse(name), lists).item() for name in ("R@2", "P@2", "R@2")]
    assert found == [0.5, 1, 0.5]  # Of the ideal's d and e it has e, and both of its results are acceptable.


def test_a_task_is_the_mean_of_its_queries_and_can_be_weighted_three_ways():
    world = World([Task({"a": 2}, ["a", "", "xa"], [""] * 3, volume=1), Task({"a": 2}, ["a"], [""], volume=9)])
    items, tasks, lists, _ = world.arrays()
    scorer = Scorer(items, tasks, threshold=2)
    assert scorer.per_task(scorer.per_query(Measure.parse("RR@3"), lists)).tolist() == [0.5, 1]
    weights = [task_weights(tasks, weighting).tolist() for weighting in ("task", "query", "volume")]
    assert weights == [[0.5, 0.5], [0.75, 0.25], [0.1, 0.9]]


def test_weighting_by_volume_needs_a_volume():
    with pytest.raises(Refused, match="none has a volume"):
        task_weights(World([Task({}, [""], [""], volume=0)]).arrays()[1], "volume")
