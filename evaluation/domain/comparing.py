"""Beginning a comparison, and reporting on it."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import compress
from typing import Any

import numpy as np

from evaluation.domain.cause_inputs import with_context
from evaluation.domain.diagnoses import latest_diagnoses
from evaluation.domain.forecasts.forecasting import looking_ahead, turns_of
from evaluation.domain.forecasts.model_grades import suggested_grades
from evaluation.domain.gathering import catch_up, gather, in_key_order
from evaluation.domain.holdout import sealed_tasks, unmarkings
from evaluation.domain.policies import current_policy, find_policy, rules_of
from evaluation.models import Comparison, Decision, Diagnosis, Policy, Reveal
from evaluation.reporting.inputs import Inputs
from evaluation.reporting.outlook import narrowing
from evaluation.reporting.report import Report, report_on, unsealed
from evaluation.scoring.arrays import Bools
from evaluation.scoring.verdict import NO_TASKS
from judging.domain.locking import locked
from judging.domain.results.drift import notes_on
from judging.domain.reviewing.pooling import open_pool, same_snapshot, set_open
from judging.domain.tasks.packs import current_tasks, pack_number
from judging.models import KnownAnswer, Run, Task
from workbench.accounts.models import Project
from workbench.database import one_moment
from workbench.errors import Refused
from workbench.wording import count

Reporter = Callable[[Comparison, Sequence[str], str], Report]  # `report`, or a way to spare some of its work.

NOT_FROZEN = "Content was not frozen: the project has no snapshot, so pages may have changed since grading."
UNMARKED = "The holdout mark of some tasks has been off at some time, so their results may have been seen."


def likely_pair(project: Project, newest: list[Run]) -> dict[str, Run]:
    """The two newest runs, unless the older was a candidate that did not ship: beating that proves nothing."""
    pair = dict(zip(("candidate", "baseline"), newest, strict=False))
    if len(newest) == 2 and (last := project.comparisons.filter(candidate__in=newest).order_by("id").last()):
        decision = last.decisions.last()
        replaced = last.candidate == newest[1] and decision and decision.choice == Decision.Choice.SHIP
        if not replaced and last.baseline != newest[0] and last.baseline.snapshot_id == newest[0].snapshot_id:
            pair["baseline"] = last.baseline
    return pair


def begin(project: Project, baseline: Run, candidate: Run) -> Comparison:
    """The comparison of two runs. A new one takes today's policy, and pools its two windows."""
    same_snapshot([baseline, candidate])
    begun = project.comparisons.filter(baseline=baseline, candidate=candidate)
    if comparison := begun.first():
        return comparison
    with locked(project):
        if not project.tasks.filter(retired=False).exists():
            raise Refused(NO_TASKS)
        policy = current_policy(project)
        pool, _ = open_pool(project, [baseline, candidate], rules_of(policy).window)
        return begun.first() or project.comparisons.create(
            baseline=baseline, candidate=candidate, policy=policy, pool=pool
        )


def policy_for(comparison: Comparison, version: str = "") -> Policy:
    """The policy that the comparison began under, or a later version, whose windows are then pooled."""
    project = comparison.project
    policy = find_policy(project, version) if version else comparison.policy
    if policy.version < comparison.policy.version:
        raise Refused(f"This comparison began under policy {comparison.policy.version}, and cannot use an earlier one.")
    if (window := rules_of(policy).window) > comparison.pool.depth:
        with locked(project):
            was_open = set(project.pools.filter(is_open=True).values_list("pk", flat=True))
            pool, _ = open_pool(project, [comparison.baseline, comparison.candidate], window)
            if was_open.isdisjoint({comparison.pool_id, pool.pk}):  # Looking at it does not take its judging up again.
                set_open(pool, False)
            comparison.pool = pool
            comparison.save(update_fields=["pool"])
    return policy


def report(
    comparison: Comparison, measures: Sequence[str] = (), policy_version: str = "", *, ahead: bool = False
) -> Report:
    """`ahead` adds the outlook and the forecast, on which no verdict and no record rests."""
    project, policy = comparison.project, policy_for(comparison, policy_version)
    catch_up(project, comparison.baseline.snapshot)
    with one_moment():
        tasks = current_tasks(project)
        inputs, sealed = inputs_of(comparison, tasks)
        basis, recorded = basis_of(comparison, policy), latest_diagnoses(project)
    found = report_on(inputs, rules_of(policy), measures, sealed)
    if ahead and found["verdict"] != "ship" and any(found["open"].values()):
        shown = list(compress(tasks, ~sealed))
        found |= looking_ahead(comparison, found, shown, inputs.only(~sealed), rules_of(policy))
    for row in found["tasks"]:
        row["recorded"] = recorded.get(row["task"])
    runs = {"baseline": comparison.baseline, "candidate": comparison.candidate}
    for side, run in runs.items():
        found[side]["latency"] = in_key_order(run.observed.get("latency"))
    captured = [note for run in dict.fromkeys(runs.values()) for note in notes_on(str(run), run.observed)]
    unmarked = [UNMARKED] if unmarkings(comparison.project) else []
    return found | {"basis": basis, "notes": _notes(found, basis) + captured + unmarked}


def recent_report(comparison: Comparison, measures: Sequence[str] = (), policy_version: str = "") -> Report:
    """The report, worked out again only if something has changed, so that paging through its rows is quick.

    The value is shared between requests, and must not be changed.
    """
    version = comparison.created_at, version_of(comparison.project)
    return _recent_report(comparison, tuple(measures), policy_version, version)


def version_of(project: Project) -> str:
    """It changes with anything that a report or an overview shows."""
    of_tasks = (model.objects.filter(task__project=project) for model in (Diagnosis, KnownAnswer))
    counts = [rows.count() for rows in (project.policies, project.imports, project.runs, project.decisions, *of_tasks)]
    open_pools = list(project.pools.filter(is_open=True).values_list("pk", flat=True))
    return str([project.revision, project.top, counts, open_pools, seals_of(project)])


def seals_of(project: Project) -> list[int]:
    """It changes with anything that can seal or unseal a task."""
    return [pack_number(project), Reveal.objects.filter(comparison__project=project).count()]


@lru_cache(maxsize=2)
def _recent_report(comparison: Comparison, measures: Sequence[str], policy_version: str, version: object) -> Report:
    return report(comparison, measures, policy_version, ahead=True)


def narrowing_of(comparison: Comparison, policy_version: str = "") -> dict[str, Any]:
    """How the range of the headline's change narrowed as the grades came in."""
    project, snapshot = comparison.project, comparison.baseline.snapshot
    rules = rules_of(policy_for(comparison, policy_version))
    catch_up(project, snapshot)
    with one_moment():
        tasks = current_tasks(project)
        inputs, sealed = inputs_of(comparison, tasks)
        inputs, tasks = unsealed(inputs, sealed), list(compress(tasks, ~sealed))
        turns, suggested = turns_of(comparison, tasks, inputs), suggested_grades(project, snapshot, tasks, inputs)
    return narrowing(inputs, rules, turns, list(suggested.values()))


def inputs_of(comparison: Comparison, tasks: list[Task]) -> tuple[Inputs, Bools]:
    """The inputs for some of the current pack's tasks, and which of them are sealed."""
    project, runs = comparison.project, [comparison.baseline, comparison.candidate]
    project.refresh_from_db()
    sealed = set(sealed_tasks(comparison).values_list("pk", flat=True))
    inputs = with_context(gather(project, tasks, runs), project, tasks, runs)
    return inputs, np.array([task.pk in sealed for task in tasks], bool)


def basis_of(comparison: Comparison, policy: Policy) -> dict[str, Any]:
    project, snapshot = comparison.project, comparison.baseline.snapshot
    pack, frozen = pack_number(project), f"snapshot '{snapshot.name}'" if snapshot else "no snapshot"
    return {
        "project": project.slug,
        "revision": project.revision,
        "pack": pack,
        "policy": policy.version,
        "began_under_policy": comparison.policy.version,
        "newest_policy": project.policies.count(),
        "snapshot": {"name": snapshot.name, "digest": snapshot.digest} if snapshot else None,
        "sentence": f"Grades at revision {project.revision}, pack {pack}, policy {policy.version}, {frozen}.",
    }


def _notes(found: Report, basis: dict[str, Any]) -> list[str]:
    notes = []
    if basis["policy"] != basis["began_under_policy"]:
        notes.append(
            f"Judged under policy {basis['policy']}, though it began under policy {basis['began_under_policy']}."
        )
    elif basis["policy"] != basis["newest_policy"]:
        notes.append(
            f"It keeps policy {basis['policy']}, which it began under. The newest is {basis['newest_policy']}."
        )
    if not basis["snapshot"]:
        notes.append(NOT_FROZEN)
    if found["not_in_snapshot"]:
        notes.append(f"Not in the snapshot: {count(found['not_in_snapshot'], 'item')} in the two windows.")
    if sealed := found["holdout"]["sealed"]:
        notes.append(f"Sealed, and in no score or rule here: {count(sealed, 'holdout task')}.")
    return notes
