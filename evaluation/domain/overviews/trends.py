"""The trend of a project's runs and decisions."""

from bisect import bisect_right
from collections import defaultdict
from typing import Any

import numpy as np

from evaluation.domain.gathering import catch_up, gather
from evaluation.domain.policies import current_rules
from evaluation.models import Decision
from evaluation.reporting.overviews.figures import Overview, holdout_notes, holdout_of
from evaluation.reporting.overviews.trend import Origin, Point, points_on, with_breaks
from evaluation.scoring.rules import Rules
from judging.domain.content.lists import requests_of
from judging.domain.results.runs import listed_runs
from judging.domain.tasks.packs import current_tasks, pack_number
from judging.models import Run, Snapshot, Task, TaskVersion
from workbench.accounts.models import Project
from workbench.database import one_moment
from workbench.errors import Refused
from workbench.wording import some

LAST = 30


def trend(project: Project, name: str = "", last: int = LAST) -> Overview:
    """The last runs and decisions, or those of the runs with one name. No run's score holds a holdout task."""
    runs, decisions = listed_runs(project).order_by("id"), project.decisions.all()
    if last < 1:
        raise Refused(f"The number of runs must be 1 or more, not {last}.")
    if name:
        runs, decisions = runs.filter(name=name), decisions.filter(comparison__candidate__name=name)
        if not runs.exists():
            raise Refused(f"There is no run '{name}'. The names are {some(run_names(project), 10) or 'none yet'}.")
    total = runs.count()
    shown = list(runs[max(total - last, 0) :])
    for snapshot in {run.snapshot for run in shown}:
        catch_up(project, snapshot)
    with one_moment():
        project.refresh_from_db()
        rules, tasks, pack = current_rules(project), current_tasks(project), pack_number(project)
        points = _points(project, tasks, shown, rules)
        signed = decisions.select_related("comparison__baseline__snapshot", "comparison__candidate")
        latest = [_decision(each) for each in signed.order_by("-id")[: min(last, 10_000)]]
    notes = holdout_notes(sum(task.holdout for task in tasks), "every run's score")
    if total > len(shown):
        notes.append(f"These are the last {len(shown):,} of {total:,} runs.")
    return {
        "kind": "trend",
        "headline": rules.headline,
        "coverage": rules.coverage,
        "points": with_breaks(points),
        "decisions": latest[::-1],
        "policy": rules.as_dict(),
        "notes": notes,
        "basis": {"revision": project.revision, "pack": pack, "sentence": f"Grades at revision {project.revision}."},
    }


def run_names(project: Project) -> list[str]:
    return list(dict.fromkeys(listed_runs(project).order_by("id").values_list("name", flat=True)))


def _points(project: Project, tasks: list[Task], runs: list[Run], rules: Rules) -> list[Point]:
    """Each run is scored on the requests that today's pack shares with the pack of its own day."""
    dates = list(project.packs.values_list("created_at", flat=True))
    packs = {run: max(bisect_right(dates, run.created_at), 1) for run in runs}
    asked = _requests_in(project, set(packs.values()), requests_of(tasks))
    on_snapshot: dict[Snapshot | None, list[Run]] = defaultdict(list)
    for run in runs:
        on_snapshot[run.snapshot].append(run)
    points: dict[Run, Point] = {}
    for snapshot, made in on_snapshot.items():
        inputs = gather(project, tasks, made)
        unsealed = ~holdout_of(inputs)[inputs.tasks.of_query]
        for pack in {packs[run] for run in made}:
            chosen = {at: run for at, run in enumerate(made) if packs[run] == pack}
            origins = [
                Origin(run.created_at.isoformat(), pack, snapshot.name if snapshot else None) for run in chosen.values()
            ]
            found = points_on(inputs.of_runs(*chosen).asking(asked[pack] & unsealed), rules, origins)
            points.update(zip(chosen.values(), found, strict=True))
    return [points[run] for run in runs]


def _requests_in(project: Project, packs: set[int], requests: list[tuple[int, str]]) -> dict[int, np.ndarray]:
    """For each of these packs, which of today's requests it made."""
    then: dict[int, set[str]] = {}
    asked, newest, done = {}, pack_number(project), 0
    for pack in sorted(packs):
        if pack >= newest:
            asked[pack] = np.ones(len(requests), bool)
            continue
        versions = TaskVersion.objects.filter(pack__project=project, pack__number__gt=done, pack__number__lte=pack)
        for pk, retired, details in versions.order_by("pack__number").values_list("task", "retired", "details"):
            task = Task(**details)
            then[pk] = set() if retired else set(map(task.request, task.queries))
        asked[pack], done = np.array([request in then.get(pk, ()) for pk, request in requests], bool), pack
    return asked


def _decision(decision: Decision) -> dict[str, Any]:
    baseline = decision.comparison.baseline
    return {
        "id": decision.pk,
        "signed": decision.created_at.isoformat(),
        "baseline": str(baseline),
        "candidate": str(decision.comparison.candidate),
        "snapshot": baseline.snapshot.name if baseline.snapshot else None,
        **{name: getattr(decision, name) for name in ("pack", "choice", "verdict", "override", "headline")},
        "difference": decision.difference,
        "interval": [decision.interval_low, decision.interval_high],
    }
