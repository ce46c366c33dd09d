"""Runs in the order made, rescored on today's grades, and where their scores cannot be joined."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from evaluation.reporting.inputs import Inputs
from evaluation.reporting.overviews.figures import task_scores, window_results
from evaluation.reporting.report import count_open
from evaluation.scoring.measures import task_weights
from evaluation.scoring.rules import Rules

Point = dict[str, Any]


@dataclass(frozen=True)
class Origin:
    """When a run was made, and on what."""

    made: str
    pack: int
    snapshot: str | None


def points_on(inputs: Inputs, rules: Rules, origin: Sequence[Origin]) -> list[Point]:
    """A point for each run. An incomplete run has no score, since its missing lists would look like a fall."""
    measures, points = rules.measures(), []
    tasks = inputs.tasks
    scorable = tasks.volume.any() if rules.weighting == "volume" else len(tasks.critical) > 0
    means = task_scores(inputs, rules, measures) @ task_weights(tasks, rules.weighting) if scorable else None
    for at, (run, made) in enumerate(zip(inputs.runs, origin, strict=True)):
        missing = int(run.missing.sum())
        scores = [None] * len(measures) if means is None or missing else means[at].tolist()
        points.append(
            {
                "run": run.name,
                **vars(made),
                "depth": min(run.settings.get("depth") or int(run.destinations.any(axis=0).sum()), rules.window),
                "tasks": len(tasks.critical),
                "missing": missing,
                "score": scores[0],
                "coverage": scores[-1],
                "open": count_open(window_results(inputs.of_runs(at), rules.window)[2]),
            }
        )
    return points


def with_breaks(points: Sequence[Point]) -> list[Point]:
    """Give each point the reasons why it cannot be joined to the one before, or else its change from that one."""
    marked: list[Point] = []
    depth = 0  # Of the last run that had any result: one with none is a score of 0, and not another depth.
    for point in points:
        before = marked[-1] if marked else point
        breaks = _breaks(before, point, depth)
        joined = bool(marked) and not breaks and None not in (before["score"], point["score"])
        marked.append(point | {"breaks": breaks, "change": point["score"] - before["score"] if joined else None})
        depth = point["depth"] or depth
    return marked


def _breaks(before: Point, point: Point, depth: int) -> list[dict[str, str]]:
    messages = {}
    if before["pack"] != point["pack"]:
        messages["pack"] = f"The tasks changed, from pack {before['pack']} to pack {point['pack']}."
    if before["snapshot"] != point["snapshot"]:
        messages["snapshot"] = f"The content changed, from snapshot '{before['snapshot']}' to '{point['snapshot']}'."
    if depth and point["depth"] and depth != point["depth"]:
        messages["depth"] = f"The depth changed: the lists reach rank {point['depth']}, and before it was {depth}."
    return [{"what": what, "message": message} for what, message in messages.items()]
