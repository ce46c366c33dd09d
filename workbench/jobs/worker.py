"""Watching for jobs. Each runs in a process of its own, so that it slows no request and gives its memory back."""

import logging
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import Error, InterfaceError, OperationalError, connection
from django.utils.module_loading import import_string

import workbench
from workbench import logs
from workbench.database import drop_if_ended
from workbench.jobs.locks import holding, holding_soon
from workbench.jobs.models import Job

LOOK_EVERY, CHORES_EVERY, REST = 1.0, 10.0, 10.0
TIME_TO_STOP = 5.0  # For a job, which may be waiting on a slow reply. Then it is killed.

_launched: set[subprocess.Popen] = set()


class Worker:
    def __init__(self, at_once: int = 1, heartbeat: Path | None = None) -> None:
        self.at_once, self.heartbeat, self.is_cut_off = at_once, heartbeat, False
        self.running: dict[int, subprocess.Popen] = {}
        self.resting: dict[int, float] = {}
        self.chores_at = time.monotonic() - CHORES_EVERY

    def watch(self, is_wanted: Callable[[], bool]) -> None:
        """Run jobs for as long as that is wanted, and then hand those that are unfinished back for the next worker."""
        look_at = time.monotonic() + LOOK_EVERY
        while is_wanted():
            if time.monotonic() >= look_at:
                self._try_looking()
                look_at = time.monotonic() + LOOK_EVERY
            time.sleep(0.1)
        self._hand_back()

    def _try_looking(self) -> None:
        try:
            drop_if_ended()
            self._look()
            if self.heartbeat:
                self.heartbeat.touch()
        except (OperationalError, InterfaceError) as error:
            if not self.is_cut_off:  # Once for each absence, and not every second.
                logs.event("cannot look for jobs", logging.WARNING, cause=logs.cause_of(error))
            self.is_cut_off = True
            connection.close()
        except Exception:
            logs.log.exception("cannot look for jobs")
            connection.close()
        else:
            if self.is_cut_off:
                logs.event("looking for jobs again", logging.WARNING)
            self.is_cut_off = False

    def _look(self) -> None:
        if time.monotonic() - self.chores_at > CHORES_EVERY:
            self.chores_at = time.monotonic()
            for chore in settings.CHORES:
                _do(chore)
        for job, process in list(self.running.items()):
            if (status := process.poll()) is None:
                continue
            del self.running[job]
            if status > 0:  # It could not do the job, so the others get their turn first.
                self.resting[job] = time.monotonic() + REST
            elif status < 0:
                logs.event("job killed", logging.WARNING, job=job, signal=-status)
        _launched.difference_update([process for process in _launched if process.poll() is not None])
        self.resting = {job: until for job, until in self.resting.items() if until > time.monotonic()}
        for job in Job.objects.filter(state__in=Job.UNFINISHED).order_by("id").values_list("pk", flat=True)[:100]:
            if len(self.running) < self.at_once and job not in self.running | self.resting and _is_free(job):
                self.running[job] = launch("worker", "--job", str(job))

    def _hand_back(self) -> None:
        """It waits, since in a container every other process is killed when the first one ends."""
        ask_to_stop()
        ends_at = time.monotonic() + TIME_TO_STOP
        for process in list(_launched):
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(ends_at - time.monotonic(), 0))
            process.kill()
            process.wait()
        for job in (job for job, process in self.running.items() if process.returncode):
            with suppress(Error), holding_soon(job) as held:
                if held and Job.objects.filter(pk=job, state=Job.State.RUNNING).update(state=Job.State.WAITING):
                    logs.event("job ended", job=job, state=Job.State.WAITING)


def _do(chore: str) -> None:
    try:
        import_string(chore)()
    except (OperationalError, InterfaceError):
        raise
    except Exception:  # One that keeps failing must not starve those after it.
        logs.log.exception("the chore %s failed", chore)


def _is_free(job: int) -> bool:
    with holding(job) as held:
        return held


def launch(*arguments: str) -> subprocess.Popen:
    """Start a `workbench` command, which is stopped when the worker is."""
    path = os.pathsep.join(filter(None, [str(Path(workbench.__file__).parent.parent), os.environ.get("PYTHONPATH")]))
    command = [sys.executable, "-P", "-c", "from workbench.launched import main; main()", *arguments]
    process = subprocess.Popen(command, env=os.environ | {"PYTHONPATH": path}, stdin=subprocess.DEVNULL)
    _launched.add(process)
    return process


def ask_to_stop() -> None:
    for process in list(_launched):
        process.terminate()
