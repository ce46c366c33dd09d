"""A comparison's random sample of tasks."""

import secrets

import numpy as np

from evaluation.domain.gathering import facts_of
from evaluation.domain.holdout import sealed_tasks
from evaluation.domain.policies import rules_of
from evaluation.models import Comparison, Draw
from evaluation.reporting.inputs import Inputs, item_rows
from evaluation.scoring import correction
from evaluation.scoring.arrays import Floats
from evaluation.scoring.correction import FEWEST, Sample
from evaluation.scoring.measures import task_weights
from judging.domain.locking import bump_revision, locked
from judging.models import Task
from workbench.accounts.models import Project
from workbench.errors import Refused
from workbench.wording import count

LARGEST_SEED = 2**31 - 1
NO_TASKS = "There is no task to sample: the pack is empty, or every task is a sealed holdout."


def sampled_tasks(project: Project) -> set[int]:
    """The tasks in the samples of the comparisons whose pools are open."""
    draws = Draw.objects.filter(comparison__project=project, comparison__pool__is_open=True)
    found: set[int] = set()
    for last in {each.comparison_id: each for each in draws.order_by("id")}.values():
        try:
            tasks, weights = population(last.comparison)
        except Refused:
            continue  # The comparison's own page says why. The queue must go on.
        found.update(tasks[at].pk for at in np.flatnonzero(sample_of(last, tasks, weights).drawn))
    return found


def draw_sample(comparison: Comparison, size: int, *, by: str, seed: int | None = None) -> None:
    """Draw the sample or enlarge it. It is never drawn again, or one could draw until the estimate pleased."""
    with locked(comparison.project):
        last, most = comparison.draws.order_by("id").last(), int(np.count_nonzero(population(comparison)[1]))
        if seed is not None and not 0 <= seed <= LARGEST_SEED:
            raise Refused(f"The seed must be from 0 to {LARGEST_SEED:,}.")
        if last and seed not in (None, last.seed):
            raise Refused(f"This sample was drawn with seed {last.seed}. It can be enlarged, but not drawn again.")
        if last and size == last.size:
            return
        if size > most:
            raise Refused(f"A sample cannot be larger than the {count(most, 'task')} that the headline counts.")
        if last and size < last.size:
            raise Refused(f"The sample was drawn with {count(last.size, 'task')}. It can be enlarged, but not cut.")
        if size < min(FEWEST, most):
            raise Refused(
                f"Draw at least {count(min(FEWEST, most), 'task')}: with fewer the interval is too wide to use."
            )
        seed = last.seed if last else secrets.randbelow(LARGEST_SEED + 1) if seed is None else seed
        comparison.draws.create(seed=seed, size=size, by=by)
        bump_revision(comparison.project)


def population(comparison: Comparison) -> tuple[list[Task], Floats]:
    """The tasks of the comparison's report, and each one's share of the headline."""
    current = comparison.project.tasks.filter(retired=False).order_by("id")
    if not (tasks := list(current.exclude(pk__in=sealed_tasks(comparison)))):
        raise Refused(NO_TASKS)
    bare = Inputs(comparison.project.top, facts_of(comparison.project, tasks), item_rows([]), [], lambda _: {})
    return tasks, task_weights(bare.tasks, rules_of(comparison.policy).weighting)


def sample_of(last: Draw, tasks: list[Task], weights: Floats) -> Sample:
    """Worked out from today's tasks, so that it stays random when the pack changes or the holdout is revealed."""
    return correction.draw(correction.lots(last.seed, [task.case_id for task in tasks]), weights, last.size)
