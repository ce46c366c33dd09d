"""Starting, running, cancelling and retrying jobs.

A job's work is a function of a `Progress` and JSON arguments. It does what is slow, keeping steps as it goes, and
returns a function that stores the result. That runs in the transaction that marks the job done, so however often the
job is interrupted, its result is stored once.
"""

import logging
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from django.db import Error, InterfaceError, OperationalError, connection, transaction
from django.db.models import F
from django.utils.module_loading import import_string

from workbench import logs
from workbench.accounts.archiving import check_not_archived
from workbench.accounts.models import Project
from workbench.database import was_lost
from workbench.errors import Refused
from workbench.jobs.locks import holding, holding_soon
from workbench.jobs.models import Job
from workbench.jobs.progress import Progress, Stopped

MOST_INTERRUPTIONS = 5
State = Job.State


class Result(Protocol):
    summary: str
    notes: list[str]


Work = Callable[..., Callable[[], Result]]
W = TypeVar("W", bound=Work)


@dataclass(frozen=True)
class Terms:
    """A decorator for work that differs from the usual."""

    keeps: str = ""  # What stays if it is cancelled, as a sentence.
    may_retry: bool = True

    def __call__(self, work: W) -> W:
        vars(work)["terms"] = self
        return work

    @classmethod
    def of(cls, job: Job) -> "Terms":
        return getattr(import_string(job.work), "terms", cls())


def start(
    project: Project, work: Work, arguments: dict[str, Any], *, title: str, by: str = "", onward: str = ""
) -> Job:
    return project.jobs.create(work=name_of(work), arguments=arguments, title=title, by=by, onward=onward)


def start_once(project: Project, work: Work, arguments: dict[str, Any], **about: str) -> Job:
    """`start`, unless the newest job is the same one and under way, as after a second click."""
    newest = project.jobs.order_by("id").last()
    if newest and newest.is_unfinished and (newest.work, newest.arguments) == (name_of(work), arguments):
        return newest
    return start(project, work, arguments, **about)


def name_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__name__}"


def run_now(project: Project, work: Work, arguments: dict[str, Any], *, title: str) -> Job:
    """Do a job in this process, for a command. After a kill -9, a worker finishes it."""
    return _here(lambda: start(project, work, arguments, title=title))


def retry_now(job: Job) -> None:
    _here(lambda: retry(job))


def _here(make_waiting: Callable[[], Job]) -> Job:
    with ExitStack() as stack:
        with transaction.atomic():  # No worker can see the job before it is held.
            job = make_waiting()
            if not stack.enter_context(holding(job.pk)):
                raise Refused("A worker is doing this job.")
        try:
            with _stoppable():
                _attempt(job, by_command=True)
        except BaseException:  # Whoever ran the command takes it to be over, so no worker may finish it later.
            with suppress(Error):
                cancel(job)
            raise
    return job


def run(job_id: int) -> None:
    """Do a job, unless it is over or someone else is doing it."""
    with holding_soon(job_id) as held, _stoppable():
        if held and (job := Job.objects.filter(pk=job_id, state__in=Job.UNFINISHED).first()):
            _resumably(job)


def _resumably(job: Job) -> None:
    began, state = time.perf_counter(), "interrupted"
    earlier = logs.context.set({"job": job.pk})
    try:
        # Its title and summary may quote a file or a query.
        logs.event("job started", work=job.work, project=job.project.slug, attempt=job.attempt + 1)
        _attempt(job, by_command=False)
        state = job.state
    except KeyboardInterrupt:  # The worker is stopping, which is not the job's fault.
        if Job.objects.filter(pk=job.pk, state=State.RUNNING, attempt=job.attempt).update(state=State.WAITING):
            state = State.WAITING
    finally:
        level = logging.WARNING if state in (State.FAILED, "interrupted") else logging.INFO
        logs.event("job ended", level, state=state, duration_ms=logs.ms_since(began))
        logs.context.reset(earlier)


@contextmanager
def _stoppable() -> Iterator[None]:
    """Take a request to stop as Ctrl-C."""
    stops = (signal.SIGTERM, signal.SIGHUP) if threading.current_thread() is threading.main_thread() else ()

    def interrupt(*_: object) -> None:
        for stop in stops:  # It may come twice, from a service manager and from the worker.
            signal.signal(stop, signal.SIG_IGN)
        raise KeyboardInterrupt

    earlier = {stop: signal.signal(stop, interrupt) for stop in stops}
    try:
        yield
    finally:
        for stop, handler in earlier.items():
            signal.signal(stop, handler)


def _attempt(job: Job, *, by_command: bool) -> None:
    interruptions = job.interruptions + (job.state == State.RUNNING)
    unfinished = Job.objects.filter(pk=job.pk, state__in=Job.UNFINISHED)
    unfinished.update(state=State.RUNNING, attempt=F("attempt") + 1, interruptions=interruptions)
    job.refresh_from_db()
    progress, in_use = Progress(job, by_command=by_command), connection.connection
    try:
        if interruptions > MOST_INTERRUPTIONS:
            raise Refused(f"It was interrupted {interruptions} times, by a kill or a database error. See the log.")
        job.steps.filter(failed=True).delete()
        _store(progress, import_string(job.work)(progress, **job.arguments))
    except Stopped:
        pass
    except (OperationalError, InterfaceError):
        raise  # The database is away. The job stays as it is, and is taken up again.
    except Exception as error:
        if was_lost(in_use):  # COPY raises the driver's own errors.
            raise
        if not isinstance(error, Refused):
            logging.getLogger(__name__).exception("job %s failed", job.pk)
        said = str(error) if isinstance(error, Refused) else f"Something went wrong ({type(error).__name__})."
        progress.while_mine().update(state=State.FAILED, summary=said.replace("\0", ""))
    finally:
        progress.close()
    job.refresh_from_db()


def _store(progress: Progress, store: Callable[[], Result]) -> None:
    progress.report("Storing")
    with transaction.atomic():
        result = store()
        if not progress.while_mine().update(state=State.DONE, summary=result.summary, notes=result.notes):
            raise Stopped("The job was cancelled.")
        if not progress.job.steps.filter(failed=True).exists():
            progress.job.steps.all().delete()


def cancel(job: Job) -> None:
    Job.objects.filter(pk=job.pk, state__in=Job.UNFINISHED).update(state=State.CANCELLED)


def can_retry(job: Job) -> bool:
    is_undone = job.state in (State.FAILED, State.CANCELLED) or (
        job.state == State.DONE and job.steps.filter(failed=True).exists()
    )
    return is_undone and Terms.of(job).may_retry


def retry(job: Job, by: str = "") -> Job:
    """Do again what failed or was left undone, in the name of whoever asks."""
    check_not_archived(job.project)
    if can_retry(job):
        unchanged = Job.objects.filter(pk=job.pk, state=job.state)
        unchanged.update(state=State.WAITING, interruptions=0, stage="", notes=[], by=by or job.by)
    return job
