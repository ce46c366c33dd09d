"""The inputs that no score needs, but that say why an answer was lost."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from django.db.models import F

from evaluation.reporting.inputs import DESTINATION, TASK, Inputs, RunFacts
from evaluation.scoring.arrays import Ints
from judging.domain.content.lists import matching, requests_of
from judging.domain.reviewing.snippets import snippet_text
from judging.formats.records import Hit
from judging.models import Destination, Item, Run, Snippet, Task
from workbench.accounts.models import Project
from workbench.rows import Among


def with_context(inputs: Inputs, project: Project, tasks: list[Task], runs: Sequence[Run]) -> Inputs:
    flagged = Snippet.objects.filter(task__project=project, misleading=True)
    snippets = set(flagged.values_list("task", "destination", "text"))
    marked = [_with_snippets(facts, run, tasks, snippets) for facts, run in zip(inputs.runs, runs, strict=True)]
    return replace(inputs, runs=marked, same_page=_same_page(project, inputs), former=_former(tasks, runs[0]))


def _same_page(project: Project, inputs: Inputs) -> dict[int, int]:
    destinations = Destination.objects.filter(project=project)
    if not destinations.exclude(anchor="").exists():
        return {}
    every = np.concatenate([inputs.rows[:, DESTINATION], *(np.abs(run.destinations.ravel()) for run in inputs.runs)])
    rows = Destination.objects.filter(Among("id", np.unique(every).tolist())).order_by("id").values_list("pk", "doc")
    firsts: dict[str, int] = {}
    return {pk: firsts[doc] for pk, doc in rows if firsts.setdefault(doc, pk) != pk}


def _former(tasks: list[Task], run: Run) -> Ints:
    places, rows = {task.pk: at for at, task in enumerate(tasks)}, []
    if run.snapshot and run.project.snapshots.count() > 1:
        here = {"destination__contents__snapshot": run.snapshot, "destination__contents__digest": F("digest")}
        graded = Item.objects.filter(Among("task", places), basis=F("task__basis"), grade__gt=0)
        elsewhere = graded.exclude(pk__in=graded.filter(**here)).order_by("grade", "id")
        rows = list(elsewhere.values_list("task", "destination", "grade"))
    former = np.array(rows, np.int64).reshape(-1, 3)
    former[:, TASK] = [places[task] for task in former[:, TASK].tolist()]
    return former


def _with_snippets(facts: RunFacts, run: Run, tasks: list[Task], flagged: set[tuple[int, int, str]]) -> RunFacts:
    if not (flagged and run.has_snippets):
        return facts
    concerned, misleading = {task for task, _, _ in flagged}, facts.misleading.copy()
    requests = {query: request for query, request in enumerate(requests_of(tasks)) if request[0] in concerned}
    for (query, (task, _)), hits in zip(
        requests.items(), matching(run, [*requests.values()], "raw__hits"), strict=True
    ):
        for at, (destination, hit) in enumerate(zip(facts.results(query), hits or [], strict=True)):
            misleading[query, at] = (task, destination, snippet_text(Hit(*hit))) in flagged
    return replace(facts, misleading=misleading)
