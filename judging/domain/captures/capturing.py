"""Capturing runs: asking rankers for every request of the pack, as a job."""

import hashlib
import json
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from statistics import median, quantiles
from typing import Any

from django.db import transaction
from django.utils import timezone

from judging.connectors.rankers.base import Answer, Request
from judging.domain.captures import rankers
from judging.domain.captures.asking import ask_all
from judging.domain.content.contents import newest_snapshot
from judging.domain.content.destinations import Resolver
from judging.domain.locking import locked
from judging.domain.outcome import Outcome
from judging.domain.results.drift import drift_of, notes_on
from judging.domain.results.runs import add_run, check_run_name, find_run, find_snapshot
from judging.domain.snapshots import freezing
from judging.domain.snapshots.corpus_from_hits import corpus_of
from judging.domain.tasks.packs import current_tasks
from judging.formats.records import DocumentRecord, Hit, ListRecord
from judging.models import Ranker, Snapshot, Task
from workbench.accounts.archiving import check_not_archived
from workbench.accounts.models import Project
from workbench.errors import Refused
from workbench.jobs import running
from workbench.jobs.models import Job
from workbench.jobs.progress import Progress
from workbench.reach import OutOfReach
from workbench.text import storable

NO_TASKS = "There are no tasks to ask the ranker. Import or write some first."
GIVE_UP_AFTER = 8  # Failures in a row, with no success at all.


@dataclass(frozen=True)
class Wanted:
    """A run to capture."""

    ranker: int
    name: str
    changes: dict[str, Any] = field(default_factory=dict)  # To the ranker's settings, for this run alone.


def plan(
    project: Project, wanted: Sequence[Wanted], *, snapshot: str = "", freeze: bool = False, trial: int | None = None
) -> dict[str, Any]:
    """Check what can be checked at once, and return the arguments of `capture`."""
    made_on = find_snapshot(project, snapshot or "latest")
    if not project.tasks.filter(retired=False).exists():
        raise Refused(NO_TASKS)
    if freeze and (newest := newest_snapshot(project)) and not newest.is_of_hits:
        raise Refused(f"Snapshot '{newest.name}' is a corpus of its own, which returned fields must not replace.")
    for each in wanted:
        check_run_name(each.name)
        ranker = project.rankers.get(pk=each.ranker)
        rankers.check_searchable(ranker, made_on)
        if freeze and rankers.engine_of(ranker).searches_snapshot:
            raise Refused(f"Ranker '{ranker.name}' searches the snapshot, so it has nothing new to freeze.")
    runs = [asdict(each) for each in wanted]
    return {"runs": runs, "snapshot": made_on and made_on.pk, "freeze": freeze, "trial": trial}


def title_of(wanted: Sequence[Wanted]) -> str:
    return f"Capture {', '.join(each.name for each in wanted)}"


def capture(
    progress: Progress,
    *,
    runs: list[dict[str, Any]],
    snapshot: int | None,
    freeze: bool = False,
    trial: int | None = None,
) -> Callable[[], Outcome]:
    project = progress.project
    check_not_archived(project)
    made_on, tasks = project.snapshots.filter(pk=snapshot or 0).first(), current_tasks(project)
    if not tasks:
        raise Refused(NO_TASKS)
    captures = [_Capture(progress, Wanted(**each), tasks) for each in runs]
    try:
        gained = [each.ask(made_on, keep_documents=trial is None) for each in captures]
    except OutOfReach as error:
        raise Refused(f"{error} Or go on by command: workbench worker --retry {progress.job.pk}") from None
    stored = project.runs.filter(observed__job=progress.job.pk).exists()
    if stored and not any(gained):
        return lambda: Outcome("What failed has failed again, so the run stays as it is.", changed=False)
    returned = [pair for each in captures for pair in each.returned()] if freeze else []
    if freeze and not any(record.text or record.html or record.fields for _, record in returned):
        raise Refused("The engine returned no text or fields to freeze. Name them in the ranker's settings.")
    documents = freezing.prepare(project, corpus_of(returned, newest_snapshot(project))) if freeze else []
    observed = [each.observed(Resolver(project, None if freeze else made_on)) for each in captures]

    def store() -> Outcome:
        with locked(project):
            outcomes = [freezing.freeze(project, documents)] if freeze else []
            if outcomes and outcomes[0].changed:
                project.snapshots.filter(pk=getattr(newest_snapshot(project), "pk", 0)).update(is_of_hits=True)
            name = made_on.name if made_on and not freeze else "latest"
            for each, seen in zip(captures, observed, strict=True):
                outcomes.append(each.store(name, seen))
                if trial:
                    project.trials.get(pk=trial).runs.add(find_run(project, each.name))
        summary = f"Captured {len(captures)} variants." if trial else " ".join(each.summary for each in outcomes)
        return Outcome(summary, list(dict.fromkeys(note for each in outcomes for note in each.notes)))

    return store


class _Capture:
    """One run. Each answered request is a step of the job, under a name that changes with the ranker's settings."""

    def __init__(self, progress: Progress, wanted: Wanted, tasks: list[Task]) -> None:
        if not (ranker := progress.project.rankers.filter(pk=wanted.ranker).first()):
            raise Refused(f"The ranker of '{wanted.name}' has been deleted.")
        ranker.settings |= wanted.changes
        self.progress, self.ranker, self.name = progress, ranker, wanted.name.strip()
        self.settings = rankers.recorded_settings(ranker)
        self.prefix = hashlib.blake2b(json.dumps([self.name, self.settings], sort_keys=True).encode()).hexdigest()[:16]
        # Tasks that make the same request share its list, and it is sealed only if they all are.
        by_openness = sorted(tasks, key=lambda task: not task.holdout)
        self.askers = {task.request(query): (task, query) for task in by_openness for query in task.queries}

    def ask(self, snapshot: Snapshot | None, *, keep_documents: bool) -> bool:
        """Ask for what has no answer yet, and say whether any came."""
        ranker, progress, answered = self.ranker, self.progress, {request for request, _ in self._steps()}
        requests = {
            request: Request(query, task.reader, ranker.depth)
            for request, (task, query) in self.askers.items()
            if request not in answered
        }
        if not requests:
            return False
        progress.report(f"Preparing {self.name}")
        failures: list[str] = []
        with rankers.prepared(ranker, snapshot, by_command=progress.by_command) as engine:
            # Only another machine needs sparing, and only it can hold content of its own.
            is_local = engine.searches_snapshot
            rate = None if is_local or engine.operator_only else ranker.per_second
            with closing(
                ask_all(engine, requests, at_once=1 if is_local else ranker.at_once, per_second=rate)
            ) as batches:
                for batch in batches:
                    for request, (answer, milliseconds, failure) in batch:
                        if answer:
                            answered.add(request)
                            self._keep(request, answer, milliseconds, keep_documents and not is_local)
                        else:
                            failures.append(self._fail(request, failure))
                    progress.report(f"Asking {self.name}", len(answered) + len(failures), len(self.askers))
                    if not answered and len(failures) >= min(GIVE_UP_AFTER, len(requests)):
                        raise Refused(f"Ranker '{ranker.name}' answered no query. {failures[0]}")
        return len(failures) < len(requests)

    def _keep(self, request: str, answer: Answer, milliseconds: float, with_documents: bool) -> None:
        documents = [_stored(each) for each in answer.documents] if with_documents else []
        step = {
            "hits": answer.hits,
            "documents": documents,
            "ms": milliseconds,
            "notes": answer.notes,
            "at": time.time(),
        }
        self.progress.keep(f"{self.prefix} {request}", step)

    def _fail(self, request: str, failure: str) -> str:
        task, query = self.askers[request]
        if task.holdout:  # The engine's own words may quote the query.
            query, failure = "a holdout query", re.split(r"[:'“\"]", failure)[0]
        self.progress.fail(f"{self.name}: {query}", failure)
        return failure

    def _steps(self) -> Iterator[tuple[str, dict[str, Any]]]:
        steps = ((name.partition(" ")[2], step) for name, step in self.progress.kept(self.prefix))
        return (each for each in steps if each[0] in self.askers)

    def returned(self, *, sealed: bool = True) -> Iterator[tuple[Hit, DocumentRecord]]:
        seen = set()
        for request, step in self._steps():
            for hit, document in zip(step["hits"], step["documents"], strict=False):
                passage = hash((*hit[:3], document[3]))
                if passage not in seen and (sealed or not self.askers[request][0].holdout):
                    seen.add(passage)
                    yield Hit(*hit), DocumentRecord(0, *document)

    def observed(self, resolver: Resolver) -> dict[str, Any]:
        times, moments = zip(*((step["ms"], step["at"]) for _, step in self._steps()), strict=True)
        slow = quantiles(times, n=20, method="inclusive")[-1] if len(times) > 1 else times[0]
        latency = {"median": round(median(times), 1), "p95": round(slow, 1)}
        drift = drift_of(resolver, self.returned(sealed=False))
        hours = round((max(moments) - min(moments)) / 3600, 1)
        return {"job": self.progress.job.pk, "latency": latency, "drift": drift, "hours": hours}

    def store(self, snapshot: str, observed: dict[str, Any]) -> Outcome:
        project, records = self.progress.project, {}
        notes: dict[str, None] = {}
        for request, step in self._steps():
            task, query = self.askers[request]
            records[request] = ListRecord(0, query, task.case_id, [Hit(*hit) for hit in step["hits"]])
            notes |= dict.fromkeys([] if task.holdout else step["notes"])
        self._check_readers_unchanged()
        self._check_not_overtaken()
        lists = [records[request] for request in self.askers if request in records]
        outcome = add_run(project, lists, name=self.name, snapshot=snapshot, settings=self.settings, observed=observed)
        outcome.notes += [*notes_on(self.name, observed), *list(notes)[:5]]
        return outcome

    def _check_not_overtaken(self) -> None:
        """A name means its newest version, so an old job must not finish on top of a later one."""
        job = self.progress.job
        later = job.project.runs.filter(name=self.name, created_at__gt=job.created_at)
        if any(run.observed.get("job", job.pk + 1) > job.pk for run in later):
            raise Refused(f"Run '{self.name}' has been stored since this capture began, so this one was not.")

    def _check_readers_unchanged(self) -> None:
        """A list is filed under its task's reader conditions, so they must still be those that it was asked with."""
        readers = {task.pk: task.reader for task in current_tasks(self.progress.project)}
        if any(readers.get(task.pk) != task.reader for task, _ in self.askers.values()):
            raise Refused("A task changed during the capture. Try again: only what changed is asked anew.")


def _stored(record: DocumentRecord) -> list[Any]:
    fields = {storable(name): storable(value) for name, value in record.fields.items()}
    return [*map(storable, (record.id, record.url, record.title, record.text, record.html)), fields]


def start_due() -> None:
    """Start the captures that a schedule calls for. Of several workers, only one starts each."""
    now = timezone.now()
    for ranker in Ranker.objects.filter(due_at__lte=now, project__archived_at=None).select_related("project"):
        wanted, project = [Wanted(ranker.pk, ranker.name)], ranker.project
        with transaction.atomic():
            unchanged = Ranker.objects.filter(pk=ranker.pk, due_at=ranker.due_at)
            mine = unchanged.update(due_at=now + timedelta(hours=ranker.every_hours or 0))
            if mine and not project.jobs.filter(title=title_of(wanted), state__in=Job.UNFINISHED).exists():
                snapshot = newest_snapshot(project)
                arguments = {"runs": [asdict(wanted[0])], "snapshot": snapshot and snapshot.pk}
                running.start(project, capture, arguments, title=title_of(wanted), by="the schedule")
