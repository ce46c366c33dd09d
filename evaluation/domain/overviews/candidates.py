"""Comparing several candidates with one baseline."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from evaluation.domain import comparing, holdout
from evaluation.domain.gathering import catch_up, gather
from evaluation.domain.policies import rules_of
from evaluation.models import Comparison
from evaluation.reporting.overviews.candidates import Terms, candidates_on
from evaluation.reporting.overviews.figures import Overview
from evaluation.scoring.arrays import Bools
from judging.domain.locking import locked
from judging.domain.reviewing.pooling import same_snapshot
from judging.domain.tasks.packs import current_tasks
from judging.models import Run, Task
from workbench.accounts.models import Project
from workbench.database import one_moment
from workbench.errors import Refused

MOST_CANDIDATES = 50


def begun(project: Project, baseline: Run, candidates: Sequence[Run]) -> list[Comparison] | None:
    """Each candidate's comparison, or None if one has yet to begin."""
    if not 1 <= len(candidates) <= MOST_CANDIDATES:
        raise Refused(f"Choose from 1 to {MOST_CANDIDATES} candidates besides the baseline.")
    [(run, times)] = Counter([baseline, *candidates]).most_common(1)
    if times > 1:
        raise Refused(f"Run '{run}' is named more than once, which would distort the corrected tests.")
    same_snapshot([baseline, *candidates])
    comparisons = project.comparisons.filter(baseline=baseline, candidate__in=candidates)
    related = comparisons.select_related("baseline__snapshot", "candidate", "policy__project", "pool")
    found = {each.candidate_id: each for each in related}
    return [found[run.pk] for run in candidates] if len(found) == len(candidates) else None


def begin_all(project: Project, baseline: Run, candidates: Sequence[Run]) -> list[Comparison]:
    """Begin every comparison, or none."""
    if comparisons := begun(project, baseline, candidates):
        return comparisons
    with locked(project):
        return [comparing.begin(project, baseline, run) for run in candidates]


def overview(comparisons: Sequence[Comparison], measures: Sequence[str] = (), policy_version: str = "") -> Overview:
    """The comparisons share a baseline. Each keeps its own verdict, and all are scored under the newest policy."""
    project, baseline = comparisons[0].project, comparisons[0].baseline
    policies = [comparing.policy_for(each, policy_version) for each in comparisons]
    newest = max(policies, key=lambda policy: policy.version)
    catch_up(project, baseline.snapshot)
    with one_moment():
        project.refresh_from_db()
        tasks = current_tasks(project)
        inputs = gather(project, tasks, [baseline, *(each.candidate for each in comparisons)])
        terms = [
            Terms(rules_of(policy), _sealed(each, tasks)) for each, policy in zip(comparisons, policies, strict=True)
        ]
        basis = comparing.basis_of(comparisons[policies.index(newest)], newest)
    found = candidates_on(inputs, rules_of(newest), terms, measures)
    for row, comparison, policy, own in zip(found["candidates"], comparisons, policies, terms, strict=True):
        row |= {"comparison": comparison.pk, "policy": policy.version, "began_under_policy": comparison.policy.version}
        about = f"The verdict on '{row['name']}'"
        if policy != comparison.policy:
            found["notes"].append(
                f"{about} follows policy {policy.version}, though it began under policy {comparison.policy.version}."
            )
        elif policy != newest:
            found["notes"].append(f"{about} keeps policy {policy.version}, which it began under.")
        if own.sealed.sum() < len(tasks) - found["tasks"]:
            found["notes"].append(f"{about} includes the holdout tasks that were revealed for it.")
    if not baseline.snapshot:
        found["notes"].append(comparing.NOT_FROZEN)
    del basis["began_under_policy"]
    return found | {"basis": basis}


def _sealed(comparison: Comparison, tasks: list[Task]) -> Bools:
    if not any(task.holdout for task in tasks):
        return np.zeros(len(tasks), bool)
    sealed = set(holdout.sealed_tasks(comparison).values_list("pk", flat=True))
    return np.array([task.pk in sealed for task in tasks], bool)
