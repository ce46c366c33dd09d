"""Comparing two runs that were made on different snapshots, and pooling what that needs."""

from collections.abc import Sequence

from evaluation.domain.gathering import catch_up, gather
from evaluation.domain.policies import current_rules, find_policy, rules_of
from evaluation.reporting.inputs import Inputs
from evaluation.reporting.overviews.content import content_on
from evaluation.reporting.overviews.figures import Overview, holdout_of, window_results
from evaluation.scoring.arrays import State
from evaluation.scoring.rules import Rules
from judging.domain.content import contents
from judging.domain.locking import locked
from judging.domain.reviewing.items import synchronise
from judging.domain.reviewing.pooling import open_pool
from judging.domain.tasks.packs import current_tasks, pack_number
from judging.models import KnownAnswer, Run, Snapshot, Task
from workbench import bulk
from workbench.accounts.models import Project
from workbench.database import one_moment
from workbench.errors import Refused
from workbench.rows import Among


def overview(
    project: Project, baseline: Run, candidate: Run, measures: Sequence[str] = (), policy_version: str = ""
) -> Overview:
    """It begins no comparison, so nothing can be revealed for it, and holdout tasks are always left out."""
    first, second = _snapshots(project, baseline, candidate)
    rules = _rules(project, policy_version)
    with one_moment():
        project.refresh_from_db()
        tasks, pack = current_tasks(project), pack_number(project)
        old, new = gather(project, tasks, [baseline]), gather(project, tasks, [candidate, baseline]).of_runs(1, 0)
    fates = _fates(project, first, second, new, rules.window)
    found = content_on(old, new, fates, rules, measures)

    shown = ~holdout_of(new)
    rewritten = _rewritten(new.only(shown), [task for task in tasks if not task.holdout], fates, rules.window)
    is_newest = second == contents.newest_snapshot(project)
    if rewritten and not is_newest:
        found["notes"].append(
            f"Snapshot '{second.name}' is not the newest, so a changed page that only the baseline returns cannot be "
            "queued on it. Import its grade instead."
        )
    pools = project.pools.filter(is_open=True, depth__gte=rules.window)
    waiting = any(n for counts in found["open"].values() for state, n in counts.items() if state != "disputed")
    queued = all(pools.filter(runs=run).exists() for run in (baseline, candidate)) and not (rewritten and is_newest)
    sentence = f"Grades at revision {project.revision}, pack {pack}."
    return found | {
        "baseline": {"name": str(baseline), "snapshot": first.name, "settings": baseline.settings},
        "candidate": {"name": str(candidate), "snapshot": second.name, "settings": candidate.settings},
        "unpooled": waiting and not queued,
        "basis": {"revision": project.revision, "pack": pack, "sentence": sentence},
    }


def pool(project: Project, baseline: Run, candidate: Run, by: str = "", policy_version: str = "") -> None:
    """Queue each run's window on its own snapshot, and every result's changed text on the candidate's."""
    first, second = _snapshots(project, baseline, candidate)
    depth = _rules(project, policy_version).window
    with locked(project):
        for run in (baseline, candidate):
            open_pool(project, [run], depth)
        if second == contents.newest_snapshot(project):
            tasks = current_tasks(project)
            new = gather(project, tasks, [candidate, baseline])
            # Both runs' changed results are asked for, so that the request tells an editor of neither run.
            pairs = _rewritten(new, tasks, _fates(project, first, second, new, depth), depth)
            bulk.insert([KnownAnswer(task_id=task, destination_id=each, by=by) for task, each in sorted(pairs)])
            synchronise(project)


def _snapshots(project: Project, baseline: Run, candidate: Run) -> tuple[Snapshot, Snapshot]:
    if not (baseline.snapshot and candidate.snapshot) or baseline.snapshot == candidate.snapshot:
        raise Refused(
            f"'{baseline}' and '{candidate}' were made on the same content, so only their ranking differs. "
            "An ordinary report compares them, with a verdict."
        )
    for snapshot in (baseline.snapshot, candidate.snapshot):
        catch_up(project, snapshot)
    return baseline.snapshot, candidate.snapshot


def _rules(project: Project, version: str) -> Rules:
    return current_rules(project) if version in ("", "latest") else rules_of(find_policy(project, version))


def _fates(project: Project, first: Snapshot, second: Snapshot, inputs: Inputs, depth: int) -> dict[int, str]:
    """What became of each result in the windows whose content is not the same in both snapshots."""
    destinations = set(window_results(inputs, depth)[1].tolist())
    before, after = (_held(project, snapshot, destinations) for snapshot in (first, second))
    return {
        each: "added" if each not in before else "removed" if each not in after else "changed"
        for each in destinations
        if before.get(each) != after.get(each)
    }


def _held(project: Project, snapshot: Snapshot, destinations: set[int]) -> dict[int, str]:
    """The content digest of each destination that the snapshot holds."""
    read = snapshot.contents.filter(Among("destination", destinations))
    if read.count() < len(destinations):
        with locked(project):
            contents.read(project, snapshot, destinations)
    return dict(read.filter(held=True).values_list("destination", "digest"))


def _rewritten(new: Inputs, tasks: list[Task], fates: dict[int, str], depth: int) -> set[tuple[int, int]]:
    """The task and destination of results whose new text needs a grade that nobody has yet asked for."""
    results = zip(*(each.tolist() for each in window_results(new, depth)), strict=True)
    pairs = {
        (tasks[task].pk, destination)
        for task, destination, state in results
        if state < State.DISPUTED and fates.get(destination) in ("changed", "added")
    }
    asked = KnownAnswer.objects.filter(Among("task", {task for task, _ in pairs}))
    return pairs - set(asked.values_list("task", "destination"))
