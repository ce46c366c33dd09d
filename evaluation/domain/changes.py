"""Noticing that a project has changed. Every worker imports this, so it loads nothing that scores."""

from collections.abc import Iterator

from django.db.models import Count, Exists, F, Max, OuterRef, Q, Sum
from django.utils import timezone

from evaluation.models import Reveal
from judging.models import Pool, Priority
from workbench.accounts.models import Project
from workbench.jobs.errands import Errand

PLANNER = Errand(1 - 2**31, "plan")  # Far from the negated project IDs that jobs for suggestions hold.


def mark_of(project: Project) -> str:
    """The revision follows tasks and grades. The rest is what can change a pool or a verdict without it."""
    project.refresh_from_db(fields=["revision"])
    pools = project.pools.aggregate(Count("pk"), Max("pk"), open=Sum("pk", filter=Q(is_open=True)))
    comparisons = project.comparisons.aggregate(Count("pk"), Max("pk"))
    reveals = Reveal.objects.filter(comparison__project=project).count()
    return str([project.revision, *pools.values(), *comparisons.values(), reveals, project.snapshots.count()])


def plan_mark(project: Project) -> str:
    return f"{mark_of(project)} {project.policies.count()}"


def to_plan() -> Iterator[Project]:
    """The projects whose priorities are out of date, and have not been worked out too lately."""
    rivals = Pool.runs.through.objects.filter(pool__project=OuterRef("pk"), pool__is_open=True)
    compared = Exists(rivals.exclude(run=F("pool__baseline"))) | Exists(Priority.objects.filter(project=OuterRef("pk")))
    rested = Project.objects.filter(compared, archived_at=None).exclude(plan__rests_until__gt=timezone.now())
    return (each for each in rested.annotate(mark=F("plan__mark")) if each.mark != plan_mark(each))


def attend() -> None:
    """A chore."""
    PLANNER.start_if(lambda: any(to_plan()))
