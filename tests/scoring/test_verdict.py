import numpy as np
import pytest

from evaluation.scoring.arrays import Tasks
from evaluation.scoring.rules import Rules
from evaluation.scoring.verdict import Finding, decide
from tests.scoring.worlds import Task, World
from workbench.errors import Refused

STEADY = Task({"a": 2}, ["a"], ["a"])


def verdict_of(*tasks, **settings):
    return World(list(tasks), settings={"headline": "RR@3", "window": 3, **settings}).verdict()


def test_a_better_average_is_held_when_a_critical_answer_drops_out():
    grades = {"a": 2, "b": 0, "c": 0, "d": 0}
    gains = [Task(grades, ["bca"], ["abc"])] * 2
    verdict = verdict_of(*gains, Task(grades, ["bac"], ["bac"]), Task(grades, ["abc"], ["bcda"], critical=True))
    assert verdict.outcome == "hold"
    assert verdict.baseline == pytest.approx((0.541667, 0.541667), abs=1e-6)
    assert verdict.candidate == pytest.approx((0.625, 0.625))
    assert verdict.findings == [Finding("critical", True, 3, 3, 12, "lost", baseline_rank=1)]
    assert verdict.lost == [3]


def test_a_certain_failure_holds_while_other_tasks_are_unjudged():
    unjudged = Task(dict.fromkeys("ab"), ["a"], ["b"])
    verdict = verdict_of(unjudged, Task({"a": 2, "b": 0}, ["a"], ["b"], critical=True))
    assert verdict.outcome == "hold"
    assert verdict.results == {"tolerance": "open", "critical": "fail", "risk": "pass", "coverage": "open"}
    assert verdict.findings[0].rule == "critical"


def test_a_critical_task_is_held_when_either_ending_fails_one_of_its_queries():
    task = Task({"a": 2, "x": (0, 2), "b": 0}, ["a", "x"], ["x", "b"], critical=True)
    verdict = verdict_of(task, STEADY, tolerance=1)
    assert verdict.outcome == "hold"
    assert [(found.certain, found.task, found.query) for found in verdict.findings] == [
        (True, 0, None),
        (False, 0, 0),
        (False, 0, 1),
    ]


def test_a_standing_critical_failure_blocks_only_under_an_absolute_policy():
    broken = Task({"b": 1}, ["b"], [""], critical=True)
    relative, absolute = verdict_of(STEADY, broken), verdict_of(STEADY, broken, critical="absolute")
    assert (relative.outcome, relative.standing) == ("ship", [1])
    assert (absolute.outcome, absolute.findings) == ("hold", [Finding("critical", True, 1, 1, kind="absolute")])


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("abc", "ar", [(True, "entered", None, 2)]),
        ("abcr", "abr", [(True, "entered", None, 3)]),
        ("abr", "arr", [(True, "rose", 3, 2)]),
        ("ar", "arr", []),
        ("ar", "abr", []),
        ("a", "abcr", []),
        (None, "ar", [(False, "entered", None, 2)]),
        ("ar", None, [(False, "rose", 2, None)]),
        ("ra", None, []),
    ],
)
def test_a_flagged_item_may_not_enter_or_rise(old, new, expected):
    findings = verdict_of(Task({"a": 2, "b": 0, "c": 0, "r": None}, [old], [new], flagged="r")).findings
    assert [(f.certain, f.kind, f.baseline_rank, f.candidate_rank) for f in findings if f.rule == "risk"] == expected


def test_lost_tasks_block_only_beyond_the_limit():
    tasks = [STEADY, *[Task({"a": 2}, ["a"], [""])] * 2]
    assert [verdict_of(*tasks, tolerance=1, max_lost=limit).outcome for limit in (None, 2)] == ["ship", "ship"]
    held = verdict_of(*tasks, tolerance=1, max_lost=1)
    assert (held.findings, held.lost) == ([Finding("coverage", True, kind="too_many_lost", count=2)], [1, 2])


def test_open_items_make_no_standing_failure_and_no_lost_task():
    verdict = verdict_of(STEADY, Task({"x": None}, ["x"], ["x"], critical=True), Task({"x": None}, ["x"], [""]))
    assert (verdict.standing, verdict.lost) == ([], [])


def test_a_certain_failure_names_and_counts_only_what_is_certain():
    lost, perhaps = Task({"x": None, "a": 2}, ["xa"], [""], critical=True), Task({"x": None}, ["x"], [""])
    assert verdict_of(STEADY, lost, perhaps, tolerance=1, max_lost=0).findings == [
        Finding("critical", True, 1, 1, 2, "lost", baseline_rank=2),
        Finding("coverage", True, kind="too_many_lost", count=1),
    ]


def test_runs_with_no_results_at_all_are_held():
    verdict = verdict_of(Task({}, [""], [""], critical=True), headline="nDCG@10")
    assert (verdict.outcome, verdict.findings) == ("hold", [Finding("coverage", True, kind="nothing_acceptable")])


def test_a_loss_of_exactly_the_tolerance_passes():
    tasks = [*[STEADY] * 99, Task({"a": 2}, ["a"], [""])]
    assert verdict_of(*tasks, tolerance=0.01).outcome == "ship"
    assert verdict_of(*tasks, tolerance=0.009999).outcome == "hold"
    # Three tenths add up to a little more than 0.3 in floats.
    assert verdict_of(*[tasks[-1]] * 3, *[STEADY] * 7, tolerance=0.3).outcome == "ship"


def test_a_dispute_blocks_only_if_it_could_change_a_result():
    harmless = verdict_of(Task({"a": 2, "b": (0, 1)}, ["ba"], ["ab"]))
    telling = verdict_of(Task({"a": 2, "b": (1, 2)}, ["ab"], ["ba"]))
    assert (harmless.outcome, harmless.disputes_matter) == ("ship", False)
    assert (telling.outcome, telling.disputes_matter, telling.difference) == ("review", True, (-0.5, 0))


def test_a_harmless_dispute_is_not_blamed_for_what_unjudged_items_leave_open():
    verdict = verdict_of(Task({"a": None, "b": (0, 1)}, ["ab"], ["ba"]))
    assert (verdict.results["tolerance"], verdict.disputes_matter) == ("open", False)


def test_a_dispute_is_not_blamed_for_a_rule_that_does_not_read_its_task():
    unjudged = Task({"x": None, "y": None}, ["x"], ["y"], critical=True)
    weightless = Task({"a": 2, "b": (1, 2)}, ["ab"], ["ba"], volume=0)
    verdict = verdict_of(STEADY, unjudged, weightless, weighting="volume")
    assert (verdict.results["tolerance"], verdict.results["critical"]) == ("open", "open")
    assert not verdict.disputes_matter


@pytest.mark.parametrize("grade", [None, [2]])
def test_an_unfinished_item_forces_review_only_within_the_windows(grade):
    grades = {"a": 2, "b": 0, "c": 0, "x": grade}
    assert verdict_of(Task(grades, ["ax"], ["ax"])).outcome == "review"
    below = verdict_of(Task(grades, ["abcx"], ["abcx"]))
    assert (below.outcome, below.window_items.tolist()) == ("ship", [0, 1, 2])


def test_a_missing_list_is_neither_a_win_nor_a_loss():
    for old, new in ((None, "a"), ("a", None)):
        verdict = verdict_of(STEADY, Task({"a": 2}, [old], [new], critical=True))
        assert (verdict.outcome, verdict.missing, verdict.lost, verdict.standing) == ("review", [1], [], [])


def test_a_comparison_needs_tasks():
    items, _, old, new = World([]).arrays()
    with pytest.raises(Refused, match="no tasks"):
        decide(Rules(), items, Tasks(np.zeros(0, int), np.zeros(0, bool), np.zeros(0)), old, new)
