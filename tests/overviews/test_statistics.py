"""The statistics as a real report gives them. `tests/scoring` checks the arithmetic alone."""

import random

import numpy as np
import pytest
from scipy import stats

from tests.overviews.scenes import judge, project_with, run
from tests.projects import put, report

pytestmark = pytest.mark.django_db
TASKS = [f"t{n}" for n in range(30)]


def shuffled():
    chance, project = random.Random(1), project_with(TASKS)
    lists = {name: {task: chance.sample("abcdef", 6) for task in TASKS} for name in ("old", "new")}
    for name in lists:
        run(project, name, **lists[name])
    judge(project, **dict.fromkeys(TASKS, "a2 b0 c0 d0 e0 f0"))
    return project, lists


def test_a_reports_p_and_interval_agree_with_scipy():
    project, lists = shuffled()
    old, new = (np.array([1 / (each[task].index("a") + 1) for task in TASKS]) for each in lists.values())
    found = report(project, measures=["RR"])["measures"]["RR"]
    test = stats.permutation_test((new - old,), np.mean, permutation_type="samples", rng=1)
    interval = stats.bootstrap((new - old,), np.mean, method="percentile", rng=1).confidence_interval
    assert found["p"] == pytest.approx(test.pvalue, abs=0.03)
    assert found["interval"] == pytest.approx(list(interval), abs=0.01)


def test_ten_more_spellings_of_one_query_change_neither_the_headline_nor_the_interval():
    project, lists = shuffled()
    before, spellings = report(project)["measures"]["nDCG@10"], [f"spelling{n}" for n in range(10)]
    put(project, "pack", "task,query\n" + "".join(f"t0,{query}\n" for query in ("t0", *spellings)))
    for name, each in lists.items():
        run(project, name, **each, **dict.fromkeys(spellings, each["t0"]))
    after = report(project)
    assert len(after["tasks"][0]["queries"]) == 11 and after["tasks"][0]["difference"] != 0
    for key in ("baseline", "candidate", "interval", "p"):
        assert after["measures"]["nDCG@10"][key] == pytest.approx(before[key], abs=1e-12)


def test_a_candidate_far_behind_is_held_by_the_tolerance_while_items_are_unjudged():
    project = project_with(TASKS)
    run(project, "old", **dict.fromkeys(TASKS, "ab"))
    run(project, "new", **dict.fromkeys(TASKS, "cde"))
    judge(project, **dict.fromkeys(TASKS, "a2 c0 d0"))
    found = report(project)
    assert (found["verdict"], found["reasons"][0]["rule"], found["open"]["unjudged"]) == ("hold", "tolerance", 60)
