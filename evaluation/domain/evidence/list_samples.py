"""A list that is not empty is not a success. A sample of such lists is judged blind, to see how many held an answer."""

import random
from collections import Counter
from typing import Any

import numpy as np
from django.db.models import QuerySet

from evaluation.domain.evidence.log_matching import grades_at, open_tasks, places_of, tasks_by_query
from evaluation.domain.evidence.traffic_counts import by_query, daily
from evaluation.domain.policies import current_rules
from evaluation.models import ListSample
from evaluation.scoring.rates import COUNTS, wilson
from judging.domain.content.contents import newest_snapshot
from judging.domain.content.destinations import Resolver
from judging.domain.locking import locked
from judging.domain.reviewing.items import synchronise
from judging.domain.reviewing.queue import expose
from judging.formats.records import Hit
from judging.models import KnownAnswer, Log, Reviewer, ShownList, State, Task
from workbench import bulk
from workbench.accounts.models import Project
from workbench.errors import Refused
from workbench.rows import Among
from workbench.wording import some

USUAL_SIZE, LARGEST, USUAL_DEPTH, DEEPEST, USUAL_SEED, LAST_SEED = 50, 2000, 5, 10, 1, 2**31 - 1
REACH = 1.959964  # Standard errors on each side of a 95% interval.
UNLISTED = ""  # As a known answer's `by`: editors are not shown it, or they would know what the live search returns.
Row = dict[str, Any]


def logs_with_lists(project: Project) -> list[Log]:
    """The newest first."""
    return [log for log in project.logs.select_related("source").order_by("-id") if log.shown.exists()]


def draw(
    project: Project,
    *,
    by: str,
    size: int = USUAL_SIZE,
    depth: int = USUAL_DEPTH,
    seed: int = USUAL_SEED,
    log: int | None = None,
) -> ListSample:
    """Draw searches from a log, given by its import's number, and queue their results. Drawing again changes nothing.

    Only a task says what is acceptable, so only the searches for the pack's tasks can be drawn.
    """
    for name, value, least, most in (
        ("size", size, 1, LARGEST),
        ("depth", depth, 1, DEEPEST),
        ("seed", seed, 0, LAST_SEED),
    ):
        if not least <= value <= most:
            raise Refused(f"The {name} must be from {least} to {most:,}.")
    with locked(project):
        if not (source := next((each for each in logs_with_lists(project) if log in (None, each.source_id)), None)):
            which = "No log" if log is None else f"Import {log} is not a log that"
            raise Refused(f"{which} says which results were shown. Import one that does, such as a UBI export.")
        matched = tasks_by_query(project, open_tasks(project))
        lists, share = _drawn(source, matched, size, depth, seed)
        _queue(project, lists)
        alike = source.list_samples.filter(seed=seed, depth=depth)
        same = next((each for each in alike if each.lists == lists), None)
        return same or source.list_samples.create(seed=seed, depth=depth, share=share, lists=lists, by=by)


def _drawn(log: Log, matched: dict[int, list[Task]], size: int, depth: int, seed: int) -> tuple[list[list], float]:
    """Every search is equally likely at each draw, so a frequent query may be drawn several times."""
    counts = dict(zip(COUNTS, by_query([log], list(matched))[:, 0].T, strict=True))
    volumes = dict(zip(matched, (counts["searches"] - counts["empty"]).tolist(), strict=True))
    shown = ShownList.objects.filter(Among("query", volumes), log=log).values_list("query__text", "query", "results")
    frame = sorted(row for row in (shown if volumes else []) if volumes[row[1]] > 0)
    if not frame:
        raise Refused("No search with results in this log is for a task of the pack. Make tasks of its queries first.")
    weights, lots = [volumes[query] for _, query, _ in frame], random.Random(seed)
    drawn = Counter(
        (at, lots.choice(matched[frame[at][1]]).pk) for at in lots.choices(range(len(frame)), weights, k=size)
    )
    lists = [[task, frame[at][0], times, frame[at][2][:depth]] for (at, task), times in sorted(drawn.items())]
    whole = dict(zip(COUNTS, np.sum(list(daily(log.project, [log], matched).values()), axis=0), strict=True))
    return lists, float(sum(weights) / max(whole["searches"] - whole["empty"], sum(weights)))


def _queue(project: Project, lists: list[list]) -> None:
    """The results join the queue as known answers do, shuffled among the task's other items."""
    places = places_of(project, {name for *_, names in lists for name in names})
    resolver = Resolver(project, newest_snapshot(project))
    if not places or len(resolver.lacking(places.values())) == len({place.doc for place in places.values()}):
        raise Refused(
            f"None of the sample's results ({some(lists[0][3], 3)}) is in the snapshot. Their IDs seem to be of "
            "different kinds; base URLs can be declared equivalent in the settings."
        )
    ids = resolver.destinations({Hit(name): place for name, place in places.items()})
    pairs = {(task, ids[Hit(name)]) for task, *_, names in lists for name in names if name in places}
    tasks = {task for task, _ in pairs}
    pairs -= set(KnownAnswer.objects.filter(Among("task", tasks)).values_list("task", "destination"))
    bulk.insert([KnownAnswer(task_id=task, destination_id=each, by=UNLISTED) for task, each in sorted(pairs)])
    synchronise(project, project.tasks.filter(Among("pk", tasks)).order_by("id"))


def samples_of(project: Project) -> QuerySet[ListSample]:
    return ListSample.objects.filter(log__project=project).select_related("log__source").order_by("-id")


def outcomes(project: Project, samples: list[ListSample], lead: Reviewer | None = None) -> list[Row]:
    """How each sample stands on today's settled grades. The lead learns the grades of the lists that failed."""
    if not samples:
        return []
    wanted = {task for sample in samples for task, *_ in sample.lists}
    tasks = {task.pk: task for task in open_tasks(project) if task.pk in wanted}
    places = places_of(project, {name for sample in samples for *_, names in sample.lists for name in names})
    graded = grades_at(project, wanted, places.values(), state=State.SETTLED)
    threshold, found = current_rules(project).threshold, []
    for sample in samples:
        tally, failures, told = Counter[str](), [], []
        for task, query, times, names in sample.lists:
            results = [graded.get((task, *places[name][:2])) for name in names if name in places]
            if task not in tasks or not results:
                tally["left_out"] += times
            elif any(each and each[0] >= threshold for each in results):
                tally["acceptable"] += times
            elif not all(results):
                tally["open"] += times
            else:
                tally["failed"] += times
                failures.append({"task": tasks[task].case_id, "query": query, "searches": times})
                told += [each[1] for each in results if each]
        if lead:
            expose(lead, told)
        found.append(_outcome(sample, tally) | {"failures": sorted(failures, key=lambda row: -row["searches"])})
    return found


def _outcome(sample: ListSample, tally: Counter[str]) -> Row:
    size, held, waiting = tally.total() - tally["left_out"], tally["acceptable"], tally["open"]
    interval = None
    if size:  # It allows for both ways that the open lists could end.
        low, high = wilson(np.array([held, held + waiting]) / size, np.array(size), np.array(REACH))
        interval = [float(low[0]), float(high[1])]
    drawn = {"id": sample.pk, "log": sample.log.source.file_name, "seed": sample.seed, "depth": sample.depth}
    counts = {name: tally[name] for name in ("acceptable", "failed", "open", "left_out")}
    return drawn | counts | {"searches": size, "interval": interval, "share_of_log": sample.share, "by": sample.by}
