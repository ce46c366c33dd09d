"""Several candidates against one baseline, with tests corrected for their number."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from evaluation.reporting.inputs import Inputs
from evaluation.reporting.overviews.figures import Overview, holdout_notes, task_scores
from evaluation.reporting.report import Assessment, Sealed, scores_of, unsealed
from evaluation.scoring import significance
from evaluation.scoring.arrays import Bools
from evaluation.scoring.measures import task_weights
from evaluation.scoring.rules import Rules
from workbench.wording import some

LEVEL = 0.05


@dataclass(frozen=True)
class Terms:
    """What one candidate's own comparison is judged under."""

    rules: Rules
    sealed: Bools


def candidates_on(inputs: Inputs, rules: Rules, terms: Sequence[Terms], more: Sequence[str] = ()) -> Overview:
    """The first run is the baseline. Verdicts follow each candidate's `terms`, and scores the one set of `rules`.

    A task that is sealed for any candidate is in no score, so that the scores stay comparable and give nothing away.
    """
    hidden, measures = np.any([each.sealed for each in terms], axis=0), rules.measures(more)
    shown = unsealed(inputs, hidden)
    weights, scores = task_weights(shown.tasks, rules.weighting), task_scores(shown, rules, measures)
    means = scores @ weights
    with ThreadPoolExecutor(1) as aside:  # The tests are matrix products, which run while the verdicts are found.
        testing = aside.submit(significance.compare, (scores[1:] - scores[0]).reshape(-1, len(weights)), weights)
        rows = [_row(each) for each in _assessments(inputs, terms, {hidden.tobytes(): shown})]
    tests = testing.result()
    complete = [not (shown.runs[0].missing | run.missing).any() for run in shown.runs[1:]]
    for at, name in enumerate(measures):
        family = tests[at :: len(measures)]
        corrected = significance.holm([test.p for test in family])
        for row, mean, test, p, whole in zip(rows, means[1:, at], family, corrected, complete, strict=True):
            tested = {"interval": list(test.interval), "p": test.p, "p_holm": p, "significant": whole and p < LEVEL}
            row["measures"][name] = scores_of((means[0, at], mean)) | tested
    return {
        "kind": "candidates",
        "baseline": {"name": inputs.runs[0].name, "settings": inputs.runs[0].settings},
        "candidates": rows,
        "headline": rules.headline,
        "coverage": rules.coverage,
        "definitions": {name: measure.definition for name, measure in measures.items()},
        "tasks": len(weights),
        "policy": rules.as_dict(),
        "notes": holdout_notes(int(hidden.sum()), "every score here") + _incomplete(shown),
    }


def _assessments(inputs: Inputs, terms: Sequence[Terms], shown: dict[bytes, Inputs]) -> Iterator[Assessment]:
    """Most candidates have the same tasks sealed, so the inputs are split once for each such set."""
    hidden: dict[bytes, Inputs] = {}
    for at, each in enumerate(terms, 1):
        key, sealed = each.sealed.tobytes(), Sealed()
        if key not in shown:
            shown[key] = unsealed(inputs, each.sealed)
        if each.sealed.any():
            hidden[key] = hidden.get(key) or inputs.only(each.sealed)
            sealed = Sealed.of(hidden[key].of_runs(0, at), each.rules)
        yield Assessment(shown[key].of_runs(0, at), each.rules, sealed)


def _row(assessment: Assessment) -> dict[str, Any]:
    run, reasons = assessment.inputs.runs[1], assessment.reasons()
    more = f" ({len(reasons) - 1:,} more in its report.)" if len(reasons) > 1 else ""
    return {
        "name": run.name,
        "settings": run.settings,
        "verdict": assessment.outcome,
        "summary": reasons[0]["message"] + more if reasons else "Every rule passes.",
        "reasons": reasons,
        "open": assessment.open,
        "measures": {},
    }


def _incomplete(inputs: Inputs) -> list[str]:
    names = [run.name for run in inputs.runs if run.missing.any()]
    return [
        f"Incomplete: {some(names, 10)}. A missing list scores 0, so their changes are not called significant."
    ] * bool(names)
