"""Opening and closing pools."""

from collections.abc import Sequence

from judging.domain.locking import locked
from judging.domain.reviewing.items import synchronise
from judging.domain.reviewing.snippets import collect_snippets
from judging.models import Pool, RankedList, Run
from workbench.accounts.models import Project
from workbench.errors import Refused

DEEPEST = 1000


def same_snapshot(runs: Sequence[Run]) -> None:
    if other := next((run for run in runs if run.snapshot_id != runs[0].snapshot_id), None):
        made_on = [f"'{run}' was made on snapshot '{run.snapshot.name}'" for run in (runs[0], other) if run.snapshot]
        raise Refused(
            f"{' and '.join(made_on)}. The content would differ as well as the ranking: run both on one snapshot."
        )


def most_items(runs: Sequence[Run], depth: int) -> int:
    """How many items a pool would hold if its runs shared no result."""
    return depth * RankedList.objects.filter(run__in=runs).count()


def open_pool(project: Project, runs: Sequence[Run], depth: int = 10) -> tuple[Pool, int]:
    """Pool the runs, of which the first is the baseline. Returns the pool and the number of new items."""
    if not 1 <= depth <= DEEPEST:
        raise Refused(f"The depth must be from 1 to {DEEPEST:,}.")
    with locked(project):
        for run in runs:
            run.refresh_from_db()
        same_snapshot(runs)
        open_pools = list(project.pools.filter(is_open=True, depth__gte=depth).prefetch_related("runs"))
        alike = project.pools.filter(baseline=runs[0], depth=depth).prefetch_related("runs")
        pool = next((each for each in alike if set(each.runs.all()) == set(runs)), None)
        pool = pool or Pool(project=project, baseline=runs[0], depth=depth)
        pool.is_open = True
        pool.save()
        pool.runs.set(runs)
        fresh = set(runs) - {run for each in open_pools for run in each.runs.all()}
        if not fresh:
            return pool, 0
        collect_snippets(project, fresh, depth)
        return pool, synchronise(project)


def set_open(pool: Pool, is_open: bool) -> None:
    """Closing a pool takes its items off the queue, unless another holds them. Their grades stay."""
    with locked(pool.project):
        pool.is_open = is_open
        pool.save()
        synchronise(pool.project)
