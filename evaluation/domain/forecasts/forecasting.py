"""Looking ahead on a comparison that is still being judged, and giving up on one."""

from collections.abc import Container
from math import ceil
from statistics import median
from typing import Any

import numpy as np
from django.db.models import OuterRef, Subquery

from evaluation.domain.forecasts.draws import sampled_tasks
from evaluation.domain.forecasts.model_grades import suggested_grades
from evaluation.domain.gathering import items_on
from evaluation.models import Comparison
from evaluation.reporting.inputs import Inputs
from evaluation.reporting.outlook import outlook_on
from evaluation.reporting.report import Report
from evaluation.scoring.arrays import Ints
from evaluation.scoring.rules import Rules
from judging.domain.locking import locked
from judging.domain.outcome import Outcome
from judging.domain.reviewing.pooling import open_pool, set_open
from judging.models import Judgment, Run, State, Task
from workbench.accounts.models import Project
from workbench.errors import Refused
from workbench.wording import count

USUAL_SECONDS = 30.0  # For a judgment, until the project has timed some of its own.
RECENT, FEWEST_TIMED = 200, 5


def looking_ahead(
    comparison: Comparison, report: Report, tasks: list[Task], inputs: Inputs, rules: Rules
) -> dict[str, Any]:
    """What a report gains while its windows hold open items. `tasks` and `inputs` leave out the sealed ones."""
    project = comparison.project
    suggested = suggested_grades(project, comparison.baseline.snapshot, tasks, inputs)
    outlook = outlook_on(report, inputs, rules, list(suggested.values()), urgency_of(tasks, sampled_tasks(project)))
    chance, effort = outlook.pop("pass"), _effort(project, outlook.pop("to_go"))
    return {"forecast": {"pass": chance}, "outlook": outlook | effort | {"models": list(suggested)}}


def urgency_of(tasks: list[Task], sampled: Container[int]) -> Ints:
    return np.array([2 * task.critical + (task.pk in sampled) for task in tasks], int)


def _effort(project: Project, items: dict[str, int] | None) -> dict[str, Any]:
    if items is None:
        return dict.fromkeys(("judgments_to_go", "rulings_to_go", "minutes_to_go", "seconds_each"))
    judgments = (items["unjudged"] + items["stale"]) * project.reviews + items["partial"] * max(project.reviews - 1, 1)
    judgments = round(judgments, 2 - len(str(judgments)))  # Two figures are all that the estimate is worth.
    timed = Judgment.objects.filter(reviewer__project=project, seconds__isnull=False).order_by("-id")
    seconds = [each or 0.0 for each in timed.values_list("seconds", flat=True)[:RECENT]] if judgments else []
    pace = median(seconds) if len(seconds) >= FEWEST_TIMED else None
    return {
        "judgments_to_go": judgments,
        "rulings_to_go": items["disputed"],
        "minutes_to_go": ceil(judgments * (pace or USUAL_SECONDS) / 60),
        "seconds_each": pace,
    }


def turns_of(comparison: Comparison, tasks: list[Task], inputs: Inputs) -> Ints:
    """For each of the inputs' items, a number that rises with the time of its first judgment."""
    graded = items_on(comparison.project, comparison.baseline.snapshot).filter(state__gt=State.STALE)
    judged = Judgment.objects.filter(item=OuterRef("pk"), grade__isnull=False).order_by("id").values("id")[:1]
    firsts = {
        (task, each): first or 0 for task, each, first in graded.values_list("task", "destination", Subquery(judged))
    }
    return np.array([firsts.get(pair, 0) for pair in inputs.pairs([task.pk for task in tasks])], np.int64)


def stop_judging(project: Project, baseline: Run, candidate: Run) -> Outcome:
    """Take the candidate out of every open pool of which it is not the baseline. The other runs go on."""
    if baseline == candidate:
        raise Refused("A run is not a candidate against itself. Close its pool under Data instead.")
    with locked(project):
        holding = project.pools.filter(is_open=True, runs=candidate)
        if not (pools := list(holding.exclude(baseline=candidate))):
            return Outcome(f"No open pool has '{candidate}' as a candidate. Nothing changed.", changed=False)
        waiting = project.items.filter(queued=True, wanted__gt=0)
        before = waiting.count()
        for pool in pools:
            if others := list(pool.runs.exclude(pk__in=[pool.baseline_id, candidate.pk])):
                open_pool(project, [pool.baseline, *others], pool.depth)
            set_open(pool, False)
        outcome = Outcome(f"Took {count(before - waiting.count(), 'item')} off the queue. The grades stay.")
        if holding.exists():
            outcome.notes.append(
                f"'{candidate}' is the baseline of an open pool, which keeps its results on the queue."
            )
        return outcome
