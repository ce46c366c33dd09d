"""The figures that the overviews share."""

from typing import Any

import numpy as np

from evaluation.reporting.evidence import Evidence
from evaluation.scoring.arrays import Bools, Floats, Ints, State, at_results
from evaluation.scoring.measures import Measure
from evaluation.scoring.rules import Rules
from workbench.wording import count

Overview = dict[str, Any]


def holdout_of(evidence: Evidence) -> Bools:
    return np.array([task.holdout for task in evidence.task_facts], bool)


def holdout_notes(tasks: int, of: str = "every figure here") -> list[str]:
    return [f"Left out of {of}: {count(tasks, 'holdout task')}."] if tasks else []


def task_scores(evidence: Evidence, rules: Rules, measures: dict[str, Measure]) -> Floats:
    """Indexed by run, measure and task."""
    scorer = rules.scorer(evidence.items, evidence.tasks)
    return np.array(
        [[scorer.per_task(scorer.per_query(each, lists)) for each in measures.values()] for lists in evidence.lists]
    )


def window_results(evidence: Evidence, depth: int) -> tuple[Ints, Ints, Ints]:
    """The task, destination and state of each distinct result in the windows. One never pooled is unjudged."""
    destination = np.hstack([run.destinations[:, :depth] for run in evidence.runs])
    item = np.hstack([lists.item[:, :depth] for lists in evidence.lists])
    shown = destination > 0
    task = np.broadcast_to(evidence.tasks.of_query[:, None], shown.shape)[shown]
    _, firsts = np.unique(task * (destination.max(initial=0) + 1) + destination[shown], return_index=True)
    state = at_results(evidence.items.state, item[shown][firsts], State.UNJUDGED)
    return task[firsts], destination[shown][firsts], state
