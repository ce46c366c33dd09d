"""Jobs on real workers, which are killed."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

import pytest

from judging.domain.outcome import Outcome
from tests.install import MANAGE
from workbench.accounts.models import Project
from workbench.accounts.projects import create_project
from workbench.jobs import running
from workbench.jobs.worker import Worker

QUERIES = 30


@contextmanager
def process(install, *arguments):
    """A command with all that it starts, killed with kill -9 on leaving."""
    environment = install.environment | {"WORKBENCH_ALLOW_PRIVATE": "127.0.0.1"}
    started = subprocess.Popen([sys.executable, MANAGE, *arguments], env=environment, start_new_session=True)
    try:
        yield started
    finally:
        with suppress(ProcessLookupError):
            os.killpg(started.pid, signal.SIGKILL)
        started.wait()


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_capture_outlives_its_killed_command_and_worker_and_is_stored_once(any_install, shop, tmp_path):
    install, allowed = any_install, threading.Semaphore(10)
    (tmp_path / "shop.toml").write_text(shop.file(at_once=1))
    install.run("project", "create", "case")
    install.run("import", "pack", "case", "-", stdin="query\n" + "\n".join(f"tea {n}" for n in range(QUERIES)))
    install.run("import", "ranker", "case", tmp_path / "shop.toml")
    shop.reply = lambda received: allowed.acquire(timeout=120) and shop.answer(received)

    for command, asked in ((("capture", "case", "shop"), 11), (("worker",), 21)):
        with process(install, *command):
            until(lambda asked=asked: len(shop.received) >= asked)
            time.sleep(1.5)  # It keeps what it has twice a second.
        allowed.release(10)
    allowed.release(100)
    with process(install, "worker"), process(install, "serve", "--port", "0"):
        until(lambda: install.run("pool", "case", "shop", status=None).returncode == 0)
    assert install.json("status", "case")["items"]["total"] == 2 * QUERIES
    assert "no run 'shop@2'" in install.run("pool", "case", "shop@2", status=2).stderr
    assert len(shop.asked) == QUERIES and shop.asked.total() < QUERIES + 10


def cancelled_while_storing(progress):
    def store():
        create_project("made-by-the-job")
        return Outcome("Stored.")

    running.cancel(progress.job)
    return store


def crashing(progress):
    raise KeyError("a detail for the log")


@pytest.mark.django_db
@pytest.mark.parametrize(("work", "state"), [(cancelled_while_storing, "cancelled"), (crashing, "failed")])
def test_a_job_that_is_cancelled_or_crashes_stores_nothing_and_can_be_tried_again(work, state):
    project = create_project("case")
    job = running.run_now(project, work, {}, title="Job")
    assert (job.state, type(project).objects.count(), running.can_retry(job)) == (state, 1, True)
    assert "detail" not in job.summary


@pytest.mark.django_db
def test_a_job_that_keeps_killing_its_worker_is_given_up():
    project = create_project("case")
    job = running.start(project, crashing, {}, title="Job")
    project.jobs.update(state="running", interruptions=running.MOST_INTERRUPTIONS)
    running.run(job.pk)
    assert "interrupted 6 times" in project.jobs.get().summary


def failing_chore():
    raise KeyError("a fault in one chore")


def later_chore():
    create_project("made-by-the-chore")


@pytest.mark.django_db
def test_a_chore_that_fails_is_logged_and_holds_up_no_other(settings, caplog):
    settings.CHORES = [f"{__name__}.failing_chore", f"{__name__}.later_chore"]
    Worker()._look()
    assert Project.objects.get().slug == "made-by-the-chore" and "failing_chore" in caplog.text
