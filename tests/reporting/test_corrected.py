"""The grades here are model-written."""

import numpy as np
import pytest

from evaluation.domain import comparing
from evaluation.domain.forecasts.correcting import corrected
from evaluation.domain.forecasts.draws import draw_sample, sampled_tasks
from judging.domain.reviewing.pooling import set_open
from tests.api.scripts import Script
from tests.projects import compare, person, put
from workbench.accounts.models import Role
from workbench.accounts.projects import create_project
from workbench.errors import Refused

pytestmark = pytest.mark.django_db
TASKS, SEALED = [f"t{n}" for n in range(30)], ["hidden0", "hidden1"]
RANDOM = np.random.default_rng(0)
PEOPLE = {task: RANDOM.integers(0, 3, 4) for task in TASKS + SEALED}
MODEL = {task: np.minimum(grades + RANDOM.integers(0, 2, 4), 2) for task, grades in PEOPLE.items()}


def build(policy='headline = "nDCG@3"'):
    project = create_project("p")
    rows = (f"{task},{task},{n + 1},{'yes' * (task in SEALED)}" for n, task in enumerate(PEOPLE))
    put(project, "pack", "\n".join(["task,query,volume,holdout", *rows]))
    put(project, "policy", policy)
    for name, docs in (("old", "012"), ("new", "320")):
        put(project, "run", "query,doc\n" + "\n".join(f"{t},d{d}" for t in PEOPLE for d in docs), name=name)
    return compare(project)


def give(comparison, grades, tasks, **who):
    rows = (f"{task},d{doc},{grade}" for task in tasks for doc, grade in enumerate(grades[task]))
    put(comparison.project, "judgments", "\n".join(["task,doc,grade", *rows]), **who)


def sample_of(comparison):
    return corrected(comparison)["sample"]["tasks"]


def test_it_says_what_is_missing_until_the_sample_is_judged_and_the_model_has_covered_the_windows():
    comparison = build('headline = "P@3"')
    assert [each[:8] for each in corrected(comparison)["missing"]] == ["No rando", "No model"]
    give(comparison, MODEL, TASKS[1:], model="m")
    draw_sample(comparison, 12, by="lena", seed=1)
    give(comparison, PEOPLE, (sample := sample_of(comparison))[1:])
    found = corrected(comparison)
    assert (found["missing"], found["sample_only"]) == (["People have yet to judge 4 items of the sample."], None)
    give(comparison, PEOPLE, sample)
    (model,) = corrected(comparison)["models"]
    assert (model["ungraded"], model["items"], model["model_only"], model["corrected"]) == (4, 120, None, None)
    give(comparison, MODEL, TASKS, model="m")
    found = corrected(comparison)
    (model,) = found["models"]
    assert model["model_only"]["baseline"] == pytest.approx(np.mean([MODEL[task][:3] == 2 for task in TASKS]))
    assert found["sample_only"]["baseline"]["value"] == pytest.approx(np.mean([PEOPLE[t][:3] == 2 for t in sample]))
    low, high = model["corrected"]["baseline"]["interval"]
    assert low < np.mean([PEOPLE[task][:3] == 2 for task in TASKS]) < high
    assert model["corrected"]["baseline"]["value"] < model["model_only"]["baseline"], "the model grades high"

    # Grades outside the sample were not given at random, and the holdout is sealed.
    give(comparison, PEOPLE, set(PEOPLE) - set(sample))
    give(comparison, MODEL, SEALED, model="m")
    assert corrected(comparison) | {"revision": 0} == found | {"revision": 0}
    assert (found["tasks"], found["sealed"], "hidden" in str(found)) == (30, 2, False)


@pytest.mark.parametrize("policy", ['weighting = "volume"', 'headline = "DCG@2"\ngain = "linear"'])
def test_a_sample_of_every_task_gives_the_reports_own_figures(policy):
    comparison = build(policy)
    give(comparison, MODEL, TASKS, model="m")
    give(comparison, PEOPLE, TASKS)
    draw_sample(comparison, 30, by="lena")
    found = corrected(comparison)
    reported = comparing.report(comparison)["measures"][found["headline"]]
    for name, each in found["models"][0]["corrected"].items():
        assert [each["value"], *each["interval"]] == pytest.approx([reported[name]] * 3)


def test_a_sample_is_enlarged_and_never_cut_or_drawn_again():
    comparison = build()
    project, revision = comparison.project, comparison.project.revision
    for size, seed, why in ((9, None, "at least 10"), (31, None, "the 30 tasks"), (10, -1, "seed must be")):
        with pytest.raises(Refused, match=why):
            draw_sample(comparison, size, by="lena", seed=seed)
    assert sampled_tasks(project) == set()
    draw_sample(comparison, 11, by="lena", seed=5)
    first = set(sample_of(comparison))
    assert len(first) == 11 and project.revision > revision
    for size, seed, why in ((10, None, "not cut"), (20, 6, "not drawn again")):
        with pytest.raises(Refused, match=why):
            draw_sample(comparison, size, by="lena", seed=seed)
    for _ in range(2):
        draw_sample(comparison, 20, by="lena")
    larger = set(sample_of(comparison))
    assert first < larger and (len(larger), comparison.draws.count()) == (20, 2)
    assert sampled_tasks(project) == {task.pk for task in project.tasks.filter(case_id__in=larger)}
    set_open(comparison.pool, False)
    assert sampled_tasks(project) == set()


def test_new_tasks_take_their_chance_and_an_incomplete_run_gives_no_estimate():
    comparison = build()
    give(comparison, MODEL, TASKS, model="m")
    give(comparison, PEOPLE, TASKS)
    draw_sample(comparison, 10, by="lena", seed=1)
    put(comparison.project, "pack", "task,query\n" + "\n".join(f"later{n},later{n}" for n in range(30)))
    found = corrected(comparison)
    assert {task[0] for task in found["sample"]["tasks"]} == {"t", "l"}
    assert found["missing"][0].endswith("has no list for 30 queries.")
    assert found["sample_only"] is found["models"][0]["model_only"] is found["models"][0]["corrected"] is None


def test_the_page_the_command_and_the_api_show_one_estimate(workbench, signed_in):
    comparison = build()
    give(comparison, MODEL, TASKS, model="m")
    give(comparison, PEOPLE, TASKS)
    lead, page = signed_in(person(comparison.project, "lena", Role.LEAD)), f"/p/p/reports/{comparison.pk}/corrected/"
    assert "Draw at least 10 tasks" in lead.post(page, {"size": 3}).text
    assert "Enlarge the sample" in lead.post(page, {"size": 10}, follow=True).text
    script, path = Script(comparison.project, "ci", Role.LEAD), f"/comparisons/{comparison.pk}"
    assert len(script.send(f"{path}/sample", {"size": 12})["sample"]["tasks"]) == 12
    found = workbench("estimate", "p", "old", "new", "--sample", 15, "--json").json
    assert [each["by"] for each in found["sample"]["draws"]] == ["lena", "ci", "command line"]
    assert script.get(f"{path}/corrected")["models"] == found["models"]
    interval = "{:.3f} to {:.3f}".format(*found["models"][0]["corrected"]["candidate"]["interval"])
    assert interval in lead.get(page).text and interval in workbench("estimate", "p", "old", "new").out
    workbench("estimate", "p", "new", "old", "--sample", 3, status=2)
    assert comparison.project.comparisons.count() == 1
