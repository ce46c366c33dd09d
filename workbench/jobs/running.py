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
from typing import Any, Protocol

from django.db import Error, InterfaceError, OperationalError, transaction
from django.db.models import F
from django.utils.module_loading import import_string

from workbench.accounts.models import Project
from workbench.errors import Refused
from workbench.jobs.locks import holding
from workbench.jobs.models import Job
from workbench.jobs.progress import Progress, Stopped

MOST_INTERRUPTIONS = 5
State = Job.State


class Result(Protocol):
    summary: str
    notes: list[str]


Work = Callable[..., Callable[[], Result]]


def start(
    project: Project, work: Work, arguments: dict[str, Any], *, title: str, by: str = "", onward: str = ""
) -> Job:
    name = f"{work.__module__}.{work.__name__}"
    return project.jobs.create(work=name, arguments=arguments, title=title, by=by, onward=onward)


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
    for _ in range(3):  # Workers hold a job for a moment to see whether it is free.
        with holding(job_id) as held, _stoppable():
            if held:
                if job := Job.objects.filter(pk=job_id, state__in=Job.UNFINISHED).first():
                    _resumably(job)
                return
        time.sleep(0.05)


def _resumably(job: Job) -> None:
    try:
        _attempt(job, by_command=False)
    except KeyboardInterrupt:  # The worker is stopping, which is not the job's fault.
        Job.objects.filter(pk=job.pk, state=State.RUNNING, attempt=job.attempt).update(state=State.WAITING)


@contextmanager
def _stoppable() -> Iterator[None]:
    """Take a request to stop as Ctrl-C."""
    stops = (signal.SIGTERM, signal.SIGHUP) if threading.current_thread() is threading.main_thread() else ()
    earlier = {stop: signal.signal(stop, signal.default_int_handler) for stop in stops}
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
    progress = Progress(job, by_command=by_command)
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
    return job.state in (State.FAILED, State.CANCELLED) or (
        job.state == State.DONE and job.steps.filter(failed=True).exists()
    )


def retry(job: Job) -> Job:
    """Do again what failed or was left undone."""
    if can_retry(job):
        Job.objects.filter(pk=job.pk, state=job.state).update(state=State.WAITING, interruptions=0, stage="", notes=[])
    return job
