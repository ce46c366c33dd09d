"""Trying a grid of weights against the stored grades."""

import math
from collections.abc import Collection, Mapping
from itertools import product
from typing import Any

import numpy as np

from evaluation.domain.gathering import catch_up, gather
from evaluation.domain.policies import current_rules
from evaluation.reporting.overviews.figures import holdout_of, task_scores
from evaluation.scoring.arrays import NO_GRADE, at_results
from evaluation.scoring.measures import task_weights
from judging.domain import connections
from judging.domain.captures import capturing
from judging.domain.captures.rankers import engine_of
from judging.domain.reviewing.pooling import open_pool
from judging.domain.tasks.packs import current_tasks
from judging.models import Ranker, Run, Trial
from workbench.database import one_moment
from workbench.errors import Refused

MOST_VARIANTS = 64


def read_grid(typed: Mapping[str, str]) -> dict[str, list[float]]:
    """Each field's weights, typed with commas or spaces between."""
    grid = {}
    for name, text in typed.items():
        try:
            weights = [float(each) for each in text.replace(",", " ").replace(";", " ").split()]
        except ValueError:
            raise Refused(f"The weights of {name} must be numbers, as in 1, 2.5, 5.") from None
        if weights:
            grid[name] = list(dict.fromkeys(weights))
    return grid


def begin_trial(ranker: Ranker, grid: Mapping[str, list[float]]) -> tuple[Trial, dict[str, Any]]:
    """A trial, and the arguments of the capture that fills it. The ranker's own weights come first."""
    engine, own = engine_of(ranker), ranker.settings.get("weights", {})
    if not engine.has_weights:
        raise Refused(f"{engine.label} has no weights to try.")
    if not grid or (size := math.prod(map(len, grid.values()))) > MOST_VARIANTS:
        raise Refused(
            f"Give weights that make from 1 to {MOST_VARIANTS} combinations{f', not {size:,}' if grid else ''}."
        )
    variants = [own]
    for weights in product(*grid.values()):
        checked = engine.checked(ranker.settings | {"weights": own | dict(zip(grid, weights, strict=True))})["weights"]
        variants += [checked] * (checked not in variants)
    wanted = [capturing.Wanted(ranker.pk, _name(ranker, weights), {"weights": weights}) for weights in variants]
    arguments = capturing.plan(ranker.project, wanted)
    trial = ranker.project.trials.create(ranker=ranker)
    return trial, arguments | {"trial": trial.pk}


def _name(ranker: Ranker, weights: dict[str, float]) -> str:
    return " ".join([ranker.name, *(f"{name}={weight:g}" for name, weight in sorted(weights.items()))])


def runs_of(trial: Trial) -> list[Run]:
    """A retry makes new versions, which stand in for the first ones."""
    return list({run.name: run for run in trial.runs.select_related("snapshot").order_by("id")}.values())


def results(trial: Trial) -> dict[str, Any]:
    """Each variant on today's grades, best first, with the holdout left out."""
    project, runs = trial.project, runs_of(trial)
    rules = current_rules(project)
    catch_up(project, runs[0].snapshot)
    with one_moment():
        everything = gather(project, current_tasks(project), runs)
    if (sealed := holdout_of(everything)).all():
        raise Refused("Every task is a holdout, so there is nothing to tune on.")
    inputs = everything.only(~sealed)
    scores = task_scores(inputs, rules, rules.measures()) @ task_weights(inputs.tasks, rules.weighting)
    variants = []
    for run, facts, lists, both in zip(runs, inputs.runs, inputs.lists, scores.tolist(), strict=True):
        top = facts.destinations[:, : rules.window]
        ungraded = (top > 0) & (at_results(inputs.items.grade, lists.item[:, : rules.window], NO_GRADE) == NO_GRADE)
        pairs = inputs.tasks.of_query[:, None] * (top.max(initial=0) + 1) + top
        variants.append(
            {"id": run.pk, "run": str(run), "weights": run.settings["weights"], "is_start": run == runs[0]}
            | {"score": both[0], "coverage": both[-1], "difference": both[0] - float(scores[0, 0])}
            | {"unjudged": len(np.unique(pairs[ungraded])), "missing": int(facts.missing.sum())}
        )
    return {
        "headline": rules.headline,
        "coverage": rules.coverage,
        "window": rules.window,
        "tasks": len(inputs.task_facts),
        "holdout": int(sealed.sum()),
        "variants": sorted(variants, key=lambda variant: -variant["score"]),
    }


def pool_variants(trial: Trial, chosen: Collection[int] | None = None) -> int:
    """Pool the chosen runs, or all, with the ranker's own. Returns the number of new items."""
    start, *others = runs_of(trial)
    runs = [start, *(run for run in others if chosen is None or run.pk in chosen)]
    return open_pool(trial.project, runs, current_rules(trial.project).window)[1]


def adopt(trial: Trial, run: Run) -> None:
    """Give the trial's ranker this variant's weights."""
    if not (ranker := trial.ranker):
        raise Refused("The ranker has been deleted.")
    connections.save(ranker, engine_of(ranker), ranker.settings | {"weights": run.settings["weights"]}, None)
