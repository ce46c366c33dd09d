"""Putting a project's open items in the order in which they can most change its verdicts."""

import logging
import time
from collections import defaultdict
from dataclasses import replace
from datetime import timedelta
from random import Random
from typing import Any, NamedTuple

import numpy as np
from django.db import InterfaceError, OperationalError
from django.db.models import Q
from django.utils import timezone

from evaluation.domain.changes import plan_mark, to_plan
from evaluation.domain.forecasts.draws import sampled_tasks
from evaluation.domain.forecasts.forecasting import urgency_of
from evaluation.domain.forecasts.model_grades import suggested_grades
from evaluation.domain.gathering import catch_up, gather, items_on
from evaluation.domain.policies import current_rules, rules_of
from evaluation.models import Plan
from evaluation.scoring.arrays import Bools, Floats
from evaluation.scoring.priority import LEAST, in_order, weigh
from evaluation.scoring.rules import Rules
from judging.domain.reviewing.queue import set_priorities
from judging.domain.tasks.packs import current_tasks
from judging.models import Item, Run, Snapshot, State, Task
from workbench import bulk
from workbench.accounts.models import Project
from workbench.database import one_moment

MOST_PAIRS = 20
MOST_STORED = 3000  # For reviewers, and as many for editors. The order is worked out again long before they run out.
REST = 20  # Times as long as planning took, so that a busy project takes a twentieth of a core.
STARTING = 0.5  # Seconds that the process takes before it can plan.
LONGEST_REST = 300


class Planned(NamedTuple):
    item: int
    batch: int
    state: int


def plan(project: Project) -> list[Planned]:
    """Every open item of the open pools, most useful first. The queue and the disputes page follow it from now on."""
    started, mark = time.monotonic(), plan_mark(project)
    pairs = _pairs(project)
    for snapshot in pairs:
        catch_up(project, snapshot)
    with one_moment():
        tasks, sealed, weights = current_tasks(project), _sealed(project, pairs), defaultdict[int, float](float)
        shown = [task for task in tasks if task.pk not in sealed]
        for snapshot, compared in pairs.items():
            for item, weight in _weights(project, snapshot, shown, compared).items():
                weights[item] += weight
        waiting = Q(queued=True, state__lt=State.SETTLED) | Q(current=True, state=State.DISPUTED)
        # Ties go by the items' random keys. Their IDs would show which run came first.
        items = project.items.filter(waiting, task__retired=False).order_by("key")
        rows, sampled = list(items.values_list("pk", "task", "state")), sampled_tasks(project) - sealed
    # A sealed task's place must tell a lead nothing of its lists, and a reviewer nothing of its mark.
    weighed = np.array([weights.get(item, LEAST / 2) for item, _, _ in rows], float)
    _blend_in(weighed, np.array([task in sealed for _, task, _ in rows], bool))
    sampled |= {task for task in sealed if Random(f"{project.created_at}{task}").random() * len(shown) < len(sampled)}
    places = {task.pk: at for at, task in enumerate(tasks)}
    order, batches = in_order(weighed, np.array([places[task] for _, task, _ in rows], int), urgency_of(tasks, sampled))
    planned = [
        Planned(rows[at][0], batch, rows[at][2]) for at, batch in zip(order.tolist(), batches.tolist(), strict=True)
    ]
    kinds = ([each for each in planned if (each.state == State.DISPUTED) == disputed] for disputed in (False, True))
    set_priorities(project, {each.item: each.batch for kind in kinds for each in kind[:MOST_STORED]} if pairs else {})
    _rest(project, REST * (time.monotonic() - started + STARTING), mark)
    return planned


def plan_all() -> None:
    for project in to_plan():
        try:
            plan(project)
        except (OperationalError, InterfaceError):
            raise
        except Exception:  # One project must not hold up the others.
            logging.getLogger(__name__).exception("cannot order the queue of project %s", project.slug)
            _rest(project, LONGEST_REST, "")


def listed(planned: list[Planned]) -> list[dict[str, Any]]:
    names = Item.objects.values_list("pk", "key", "task__case_id", "destination__doc", "destination__anchor")
    named = {
        pk: rest for batch in bulk.batches(planned) for pk, *rest in names.filter(pk__in=[each.item for each in batch])
    }
    return [
        {
            "task": task,
            "doc": doc,
            "anchor": anchor,
            "state": State(each.state).label,
            "batch": each.batch + 1,
            "key": key,
        }
        for each in planned
        for key, task, doc, anchor in [named[each.item]]
    ]


def _rest(project: Project, seconds: float, mark: str) -> None:
    until = timezone.now() + timedelta(seconds=min(seconds, LONGEST_REST))
    Plan.objects.update_or_create(project=project, defaults={"mark": mark, "rests_until": until})


def _sealed(project: Project, pairs: dict[Snapshot | None, dict[tuple[Run, Run], Rules]]) -> set[int]:
    """The holdout tasks that are still sealed for any of the pairs."""
    holdout = project.tasks.filter(holdout=True, retired=False)
    revealed = set(holdout.values_list("pk", "reveals__comparison__baseline", "reveals__comparison__candidate"))
    runs = [(baseline.pk, candidate.pk) for compared in pairs.values() for baseline, candidate in compared]
    return {task for task, _, _ in revealed if any((task, *pair) not in revealed for pair in runs)}


def _blend_in(weights: Floats, hidden: Bools) -> None:
    """Spread the hidden items evenly among the others."""
    if hidden.any() and not hidden.all():
        spaced = (np.arange(hidden.sum()) + 0.5) / hidden.sum()
        weights[hidden] = np.quantile(weights[~hidden], spaced, method="nearest")


def _pairs(project: Project) -> dict[Snapshot | None, dict[tuple[Run, Run], Rules]]:
    """Each open pool's baseline with each of its other runs, under their comparison's policy or else today's."""
    begun = {(each.baseline_id, each.candidate_id): each for each in project.comparisons.filter(pool__is_open=True)}
    pools = project.pools.filter(is_open=True).select_related("baseline__snapshot").prefetch_related("runs")
    pairs = [
        (pool.baseline, run)
        for pool in pools.order_by("-id")
        for run in sorted(pool.runs.all(), key=lambda each: -each.pk)
        if run != pool.baseline
    ]
    pairs.sort(key=lambda pair: (pair[0].pk, pair[1].pk) not in begun)
    found: dict[Snapshot | None, dict[tuple[Run, Run], Rules]] = defaultdict(dict)
    for baseline, run in list(dict.fromkeys(pairs))[:MOST_PAIRS]:
        comparison = begun.get((baseline.pk, run.pk))
        found[baseline.snapshot][baseline, run] = rules_of(comparison.policy) if comparison else current_rules(project)
    return found


def _weights(
    project: Project, snapshot: Snapshot | None, tasks: list[Task], pairs: dict[tuple[Run, Run], Rules]
) -> dict[int, float]:
    if not tasks:
        return {}
    runs = list(dict.fromkeys(run for pair in pairs for run in pair))
    inputs = gather(project, tasks, runs)
    suggested, total = list(suggested_grades(project, snapshot, tasks, inputs).values()), np.zeros(len(inputs.rows))
    for pair, rules in pairs.items():
        two = inputs.of_runs(*map(runs.index, pair))
        rules = rules if two.tasks.volume.any() or rules.weighting != "volume" else replace(rules, weighting="task")
        total += weigh(rules, two.items, two.tasks, two.lists[0], two.lists[1], suggested)
    weighed = {
        pair: weight
        for pair, weight in zip(inputs.pairs([task.pk for task in tasks]), total.tolist(), strict=True)
        if weight
    }
    open_items = items_on(project, snapshot).filter(state__lt=State.SETTLED).values_list("pk", "task", "destination")
    return {pk: weighed[task, destination] for pk, task, destination in open_items if (task, destination) in weighed}
