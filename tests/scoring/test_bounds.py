from dataclasses import replace
from math import log2
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation.scoring import enumeration
from evaluation.scoring.bounds import overall
from tests.scoring.brute_force import final_states, waits
from tests.scoring.worlds import Task, World, describe, random_world

HEADLINES = ["nDCG", "DCG", "RR", "P", "Success", "R", "AP", "ERR", "RBP"]
seeds = given(seed=st.integers(0, 2**32))
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def check_sound(world, random):
    verdict, states = world.verdict(), list(final_states(world, random))
    for old, new, failing in states:
        for (worst, best), final in (
            (verdict.baseline, old),
            (verdict.candidate, new),
            (verdict.difference, new - old),
        ):
            assert worst - 1e-9 <= final <= best + 1e-9
        for rule, result in verdict.results.items():
            assert result in ("open", "fail" if rule in failing else "pass")
        assert verdict.outcome in ("review", "hold" if failing else "ship")
    assert not (verdict.outcome == "ship" and waits(world))
    return verdict, states


def check_tight(verdict, states):
    differences = [new - old for old, new, _ in states]
    assert verdict.difference == pytest.approx((min(differences), max(differences)), abs=1e-9)
    for rule, result in verdict.results.items():
        assert (result == "open") == (len({rule in failing for *_, failing in states}) == 2)


@pytest.mark.parametrize("headline", HEADLINES)
@quick
@seeds
def test_small_tasks_get_exactly_what_brute_force_finds(headline, seed):
    random = Random(seed)
    world = random_world(random, headline, most_open=3)
    verdict, states = check_sound(world, random)
    check_tight(verdict, states)
    if not waits(world):
        assert verdict.disputes_matter == ("open" in verdict.results.values())


@pytest.mark.parametrize("headline", HEADLINES)
@quick
@seeds
def test_the_relaxation_alone_is_sound(headline, seed):
    random = Random(seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(enumeration, "MAX_CELLS", 0)
        check_sound(random_world(random, headline, most_tasks=1, most_open=5), random)


@pytest.mark.parametrize("headline", HEADLINES)
@quick
@seeds
def test_bounds_hold_whatever_a_missing_list_holds(headline, seed):
    random = Random(seed)
    check_sound(random_world(random, headline, missing=0.25, most_tasks=2, most_open=2), random)


@pytest.mark.parametrize("headline", HEADLINES)
def test_a_run_against_itself_differs_by_exactly_nothing(headline):
    docs = "abcdefghijklmnopqrst"
    lists = [docs[:10], docs[::-1], docs[5:]]
    task = Task(dict.fromkeys(docs, (1, 3)) | {"a": 3}, lists, lists, critical=True)
    verdict = World([task], top=3, settings={"headline": f"{headline}@10", "tolerance": 0}).verdict()
    assert (verdict.difference, verdict.outcome, verdict.disputes_matter) == ((0, 0), "ship", False)


def test_enumeration_gives_the_same_in_any_size_of_chunk(monkeypatch):
    worlds = [random_world(Random(seed), "ERR") for seed in range(20)]
    whole = [world.verdict().difference for world in worlds]
    monkeypatch.setattr(enumeration, "CHUNK_CELLS", 30)
    assert [world.verdict().difference for world in worlds] == whole


def test_a_candidate_far_behind_is_held_with_too_many_unjudged_items_to_enumerate():
    grades = dict.fromkeys("abcdefghijklmnopqrst") | dict.fromkeys("abc", 3) | dict.fromkeys("klmn", 0)
    verdict = World([Task(grades, ["abcdefghij"], ["klmnopqrst"])], top=3).verdict()
    assert (verdict.outcome, verdict.results["tolerance"]) == ("hold", "fail")


def test_a_certain_loss_is_no_wider_than_its_endings():
    world = World([Task({"a": None, "b": 0, "d": 1}, ["bda"], [""])], settings={"headline": "nDCG@3"})
    second = 1 / log2(3)  # The baseline scores most if a is graded 1, and least if it is graded 2.
    assert world.verdict().difference == pytest.approx((-(second + 0.5) / (1 + second), -(second + 1.5) / (3 + second)))


def test_a_missing_list_could_raise_the_ideal_and_so_shrink_a_loss():
    task = Task({"a": 1, "b": 0}, ["a", "a", "b"], ["b", "b", "b"])
    policy = {"headline": "nDCG@3", "tolerance": 0.2, "threshold": 1}
    assert World([task], settings=policy).verdict().results["tolerance"] == "fail"
    assert World([replace(task, old=["a", "a", None])], settings=policy).verdict().results["tolerance"] == "open"


@pytest.mark.parametrize("headline", ["nDCG", "R", "AP"])
@quick
@seeds
def test_the_widest_bounds_hold_however_the_items_outside_the_windows_end(headline, seed):
    random = Random(seed)
    world = random_world(random, headline)
    widest = overall(world.rules, *world.arrays(), anywhere=True)
    for task in world.tasks:
        task.grades = {doc: random.randint(*describe(grade, world.top)[1:3]) for doc, grade in task.grades.items()}
    [(old, new, _)] = final_states(world, random)
    for (worst, best), final in zip(widest, (old, new, new - old), strict=True):
        assert worst - 1e-9 <= final <= best + 1e-9
