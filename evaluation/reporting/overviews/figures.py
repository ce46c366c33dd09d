"""The figures that the overviews share."""

from typing import Any

import numpy as np

from evaluation.reporting.inputs import Inputs
from evaluation.scoring.arrays import Bools, Floats, Ints, State, at_results
from evaluation.scoring.measures import Measure
from evaluation.scoring.rules import Rules
from workbench.wording import count

Overview = dict[str, Any]


def holdout_of(inputs: Inputs) -> Bools:
    return np.array([task.holdout for task in inputs.task_facts], bool)


def holdout_notes(tasks: int, of: str = "every figure here") -> list[str]:
    return [f"Left out of {of}: {count(tasks, 'holdout task')}."] if tasks else []


def task_scores(inputs: Inputs, rules: Rules, measures: dict[str, Measure]) -> Floats:
    """Indexed by run, measure and task."""
    scorer = rules.scorer(inputs.items, inputs.tasks)
    return np.array(
        [[scorer.per_task(scorer.per_query(each, lists)) for each in measures.values()] for lists in inputs.lists]
    )


def window_results(inputs: Inputs, depth: int) -> tuple[Ints, Ints, Ints]:
    """The task, destination and state of each distinct result in the windows. One never pooled is unjudged."""
    destination = np.hstack([run.destinations[:, :depth] for run in inputs.runs])
    item = np.hstack([lists.item[:, :depth] for lists in inputs.lists])
    shown = destination > 0
    task = np.broadcast_to(inputs.tasks.of_query[:, None], shown.shape)[shown]
    _, firsts = np.unique(task * (destination.max(initial=0) + 1) + destination[shown], return_index=True)
    state = at_results(inputs.items.state, item[shown][firsts], State.UNJUDGED)
    return task[firsts], destination[shown][firsts], state
