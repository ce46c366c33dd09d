"""A pack's health, with whether it is big enough for the policy's tolerance."""

from dataclasses import asdict, dataclass
from functools import lru_cache
from math import ceil, sqrt
from statistics import stdev
from typing import Any

from evaluation.domain.comparing import Reporter, recent_report
from evaluation.domain.policies import current_rules
from evaluation.scoring.measures import weight_of
from evaluation.scoring.rules import Rules
from evaluation.scoring.significance import FEWEST_TO_DETECT, NOISE, POWER
from evaluation.scoring.student import t_quantile
from judging.domain.reviewing.shared_tasks import pack_version, shared_tasks
from judging.domain.tasks.pack_health import MOST_TWINS, Coverage, Missed, Twins, coverage, near_duplicates
from judging.domain.tasks.samples import stands_for
from judging.models import Task
from workbench.accounts.models import Project
from workbench.errors import Refused
from workbench.wording import count

FAIR_START = 30
# The standard deviation of the tasks' changes, until a comparison has measured one. It is a guess, and is called one.
ASSUMED_SPREAD = 0.1


@dataclass(frozen=True)
class Size:
    tasks: int  # Those that a report shows, so not the holdout.
    effective: float  # As many tasks of equal weight would give a mean as steady.
    tolerance: float
    spread: float
    measured_on: str | None  # The comparison that gave the spread.
    detectable: float | None
    needed: int | None  # Tasks of equal weight, to detect a change as small as the tolerance.

    @property
    def standing(self) -> str:
        if self.detectable is not None and self.detectable <= self.tolerance and self.tasks >= FAIR_START:
            return "enough"
        return "fair" if self.tasks >= FAIR_START and self.detectable is not None else "small"

    @property
    def sentences(self) -> list[str]:
        tasks = f"{count(self.tasks, 'task')} outside the holdout"
        said = {
            "small": f"With {tasks} the pack is small: 30 to 50 of like weight is a fair start.",
            "fair": f"With {tasks} the pack is a fair start, though coarser than its tolerance.",
            "enough": f"With {tasks} the pack is big enough for its tolerance.",
        }
        found = [said[self.standing]]
        if 0 < self.effective < 0.8 * self.tasks:
            found.append(f"Their weights are uneven, so they count as about {self.effective:,.0f}.")
        if self.detectable is None:
            return [*found, "No change can be told from chance with so few."]
        found.append(
            f"A true change of about {self.detectable:.3f} would usually be detected, "
            f"and the tolerance is {self.tolerance:g}."
        )
        if self.needed and self.detectable > self.tolerance:
            found.append(
                "A smaller change holds for these tasks but may not for others. "
                f"To detect one the size of the tolerance takes about {count(self.needed, 'task')} of like weight."
            )
        source = f"as in {self.measured_on}" if self.measured_on else "which is a guess"
        return [*found, f"This takes the tasks' changes to have a standard deviation of {self.spread:.2g}, {source}."]


@dataclass(frozen=True)
class Health:
    tasks: int
    holdout: int
    bare: list[Task]  # With no acceptance condition.
    twins: list[Twins]
    coverage: Coverage | None
    size: Size

    @property
    def has_more_twins(self) -> bool:
        return len(self.twins) == MOST_TWINS

    def as_dict(self) -> dict[str, Any]:
        traffic: dict[str, Any] | None = None
        if found := self.coverage:
            traffic = {"searches": found.searches, "covered": found.covered, "share": found.share}
            traffic |= {"missed": _missed(found.missed), "new": found.new and _missed(found.new)}
        return {
            "tasks": self.tasks,
            "holdout": self.holdout,
            "no_acceptance": [task.case_id for task in self.bare],
            "near_duplicates": [
                {"tasks": [each.first.case_id, each.second.case_id], "queries": list(each.queries)}
                | {"difference": each.difference, "leaks": each.leaks}
                for each in self.twins
            ],
            "traffic": traffic,
            "size": asdict(self.size) | {"standing": self.size.standing, "message": " ".join(self.size.sentences)},
        }


def _missed(rows: list[Missed]) -> list[dict[str, Any]]:
    return [
        {"id": row.id, "query": row.text, "searches": row.searches, "share": row.share}
        | {"like": row.like and row.like.case_id}
        for row in rows
    ]


def health_of(project: Project, *, with_scores: bool, report: Reporter = recent_report) -> Health:
    """Without `with_scores` nothing in it rests on a run, so an editor may see it."""
    tasks = [task for task in shared_tasks(project) if not task.retired]
    added = (rows.values_list("pk", "created_at").last() for rows in (project.samples, project.imports))
    twins, covered = _spelling_faults(project, (pack_version(project), project.logs.count(), *added))
    shown = [task for task in tasks if not task.holdout]
    return Health(
        tasks=len(tasks),
        holdout=len(tasks) - len(shown),
        bare=[task for task in tasks if not task.acceptance],
        twins=twins,
        coverage=covered,
        size=_size(project, shown, report if with_scores else None),
    )


@lru_cache(maxsize=2)
def _spelling_faults(project: Project, version: object) -> tuple[list[Twins], Coverage | None]:
    """Kept until the pack or the logs change. The value is shared, and must not be changed."""
    tasks = [task for task in shared_tasks(project) if not task.retired]
    return near_duplicates(tasks), coverage(project, tasks)


def _size(project: Project, tasks: list[Task], report: Reporter | None) -> Size:
    rules = current_rules(project)
    spread, source = (report and _measured_spread(project, rules, report)) or (ASSUMED_SPREAD, None)
    shares = stands_for(project)
    weights = [weight_of(rules.weighting, len(task.queries), shares.get(task.pk, task.volume)) for task in tasks]
    effective = sum(weights) ** 2 / sum(weight**2 for weight in weights) if any(weights) else 0.0
    detectable = _detectable(spread, effective) if round(effective) >= FEWEST_TO_DETECT else None
    return Size(len(tasks), effective, rules.tolerance, spread, source, detectable, _needed(spread, rules.tolerance))


def _detectable(spread: float, tasks: float) -> float:
    return (t_quantile(0.975, tasks - 1) + t_quantile(POWER, tasks - 1)) * spread / sqrt(tasks)


def _needed(spread: float, tolerance: float) -> int | None:
    if tolerance < 1e-6:
        return None
    # With z in place of t this falls short, by two or three.
    tasks = max(FEWEST_TO_DETECT, ceil((_detectable(spread, 1e12) * 1e6 / tolerance) ** 2))
    while _detectable(spread, tasks) > tolerance:
        tasks += 1
    return tasks


def _measured_spread(project: Project, rules: Rules, report_on: Reporter) -> tuple[float, str] | None:
    """From the latest comparison, if it has this headline and its grades are in."""
    if not (comparison := project.comparisons.order_by("id").last()):
        return None
    try:
        report = report_on(comparison, (), "")
    except Refused:
        return None
    changes = [row["difference"] for row in report["tasks"]]
    ungraded = report["open"]["unjudged"] + report["open"]["stale"]
    if report["headline"] != rules.headline or ungraded or report["missing"] or len(changes) < FEWEST_TO_DETECT:
        return None
    spread = stdev(changes)
    return (spread, f"{comparison.baseline} → {comparison.candidate}") if spread > NOISE else None
