"""The headline that a comparison's random sample gives when it corrects a model's grades."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from evaluation.domain.forecasts.draws import population, sample_of
from evaluation.domain.forecasts.model_grades import suggested_grades
from evaluation.domain.gathering import catch_up, gather
from evaluation.domain.holdout import sealed_tasks
from evaluation.domain.policies import rules_of
from evaluation.models import Comparison
from evaluation.reporting.inputs import Inputs
from evaluation.reporting.report import scores_of
from evaluation.scoring import correction
from evaluation.scoring.arrays import NO_GRADE, Floats, Ints, State
from evaluation.scoring.bounds import in_windows
from evaluation.scoring.correction import Sample
from evaluation.scoring.measures import task_means
from evaluation.scoring.rules import Rules
from evaluation.scoring.windows import pair_of_windows
from workbench.database import one_moment
from workbench.wording import count

FIGURES = ("baseline", "candidate", "difference")
# A model may refuse an item for ever. So few gaps only blunt its scores, which the sample corrects like any other bias.
GAPS_ALLOWED = 0.01


def corrected(comparison: Comparison) -> dict[str, Any]:
    """Each model's headline, as it stands and corrected. `missing` says what stands in the way of an estimate."""
    project, runs = comparison.project, [comparison.baseline, comparison.candidate]
    catch_up(project, runs[0].snapshot)
    with one_moment():
        project.refresh_from_db()
        tasks, weights = population(comparison)
        inputs = gather(project, tasks, runs)
        suggested = suggested_grades(project, runs[0].snapshot, tasks, inputs)
        draws, sealed = list(comparison.draws.order_by("id")), sealed_tasks(comparison).count()
    rules = rules_of(comparison.policy)
    study = _Study(inputs, rules, weights, sample_of(draws[-1], tasks, weights) if draws else None)
    history = [{"size": each.size, "by": each.by, "created_at": each.created_at.isoformat()} for each in draws]
    return {
        "headline": rules.headline,
        "weighting": rules.weighting,
        "policy": comparison.policy.version,
        "revision": project.revision,
        "tasks": int(np.count_nonzero(weights)),
        "sealed": sealed,
        "sample": {"seed": draws[-1].seed, "draws": history, **study.progress()} if draws else None,
        "missing": study.missing + ([] if suggested else ["No model has suggested grades for these tasks."]),
        "sample_only": study.estimates(np.zeros_like(study.human)),
        "models": [{"model": model, **study.of_model(grades)} for model, grades in suggested.items()],
    }


class _Study:
    def __init__(self, inputs: Inputs, rules: Rules, weights: Floats, sample: Sample | None) -> None:
        self.inputs, self.rules, self.weights, self.sample = inputs, rules, weights, sample
        items, (baseline, candidate) = inputs.items, inputs.lists
        self.windows = np.flatnonzero(in_windows(items, baseline, candidate, rules.window) & (weights[items.task] > 0))
        self.sampled = self.windows[sample.drawn[items.task[self.windows]]] if sample else self.windows[:0]
        self.waiting = int((items.state[self.sampled] < State.DISPUTED).sum())
        self.human = self._scores(items.grade)
        before, after = pair_of_windows(baseline, candidate, rules.window)
        self.changed = task_means(inputs.tasks, (before != after).any(axis=1).astype(float)) > 0
        self.missing = [
            f"Run '{run.name}' has no list for {count(int(run.missing.sum()), 'query', 'queries')}."
            for run in {run.name: run for run in inputs.runs}.values()
            if run.missing.any()
        ]
        self.complete = not self.missing
        if not sample:
            self.missing.append("No random sample has been drawn.")
        elif self.waiting:
            self.missing.append(f"People have yet to judge {count(self.waiting, 'item')} of the sample.")

    def progress(self) -> dict[str, Any]:
        assert self.sample
        return {
            "tasks": [self.inputs.task_facts[at].case_id for at in np.flatnonzero(self.sample.drawn)],
            "items": len(self.sampled),
            "waiting": self.waiting,
            "disputed": int((self.inputs.items.state[self.sampled] == State.DISPUTED).sum()),
        }

    def of_model(self, grades: Ints) -> dict[str, Any]:
        gaps = [grades[items] == NO_GRADE for items in (self.windows, self.sampled)]
        covered = all(each.sum() <= GAPS_ALLOWED * len(each) for each in gaps)
        scores = self._scores(grades)
        return {
            "items": len(self.windows),
            "ungraded": int(gaps[0].sum()),
            "covered": covered,
            "model_only": scores_of(scores[:2] @ self.weights) if covered and self.complete else None,
            "corrected": self.estimates(scores) if covered else None,
        }

    def estimates(self, model: Floats) -> dict[str, Any] | None:
        if self.missing or not self.sample:
            return None
        best, every = self._best(), np.ones(len(self.weights), bool)
        ranges = [((0.0, best), every), ((0.0, best), every), ((-best, best), self.changed)]
        return {
            name: asdict(correction.estimate(self.human[at], model[at], self.weights, self.sample, *ranges[at]))
            for at, name in enumerate(FIGURES)
        }

    def _scores(self, grades: Ints) -> Floats:
        """On these grades alone, a row per figure and a column per task."""
        rules, items = self.rules, replace(self.inputs.items, grade=grades)
        scorer = rules.scorer(items, self.inputs.tasks)
        old, new = (scorer.per_task(scorer.per_query(rules.measure, lists)) for lists in self.inputs.lists)
        return np.array([old, new, new - old])

    def _best(self) -> float:
        """The highest score that a task can have."""
        formula = self.rules.formula(self.inputs.top)
        return formula.perfect(formula.depth or 0) if formula.family == "DCG" else 1.0
