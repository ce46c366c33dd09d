"""The servers that rows are measured on. Each is set up when first needed, and all are gone afterwards."""

import json
import os
import re
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import urlsplit

import psycopg

from benchmarks import data
from benchmarks.clients import Client, FloorClient
from benchmarks.figures import seconds_of

ROOT = Path(__file__).parent.parent
SLUG = "bench"
DOCUMENTS = 100_000


class Stage(ExitStack):
    def __init__(self, postgres: str, skewed_tasks: int = 1000) -> None:
        super().__init__()
        self.postgres, self.skewed_tasks = postgres, skewed_tasks

    def site(self) -> "Site":
        """An empty data folder and database."""
        home = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="workbench-bench-")))
        if not self.postgres:
            return Site(self, home, "")
        name, admin = (
            f"bench_{secrets.token_hex(6)}",
            self.enter_context(psycopg.connect(self.postgres, autocommit=True)),
        )
        admin.execute(f"CREATE DATABASE {name}")
        self.callback(admin.execute, f"DROP DATABASE {name} WITH (FORCE)")
        return Site(self, home, urlsplit(self.postgres)._replace(path=f"/{name}").geturl())

    @cached_property
    def usual(self) -> "Site":
        return self.site().fill(tasks=1000)

    @cached_property
    def tenfold(self) -> "Site":
        return self.site().fill(tasks=10_000)

    @cached_property
    def small(self) -> "Site":
        return self.site().fill(tasks=20, documents=2000)

    @cached_property
    def skewed(self) -> "Site":
        site = self.site()
        site.python("manage.py", "migrate")
        site.python("-m", "benchmarks.skewed", str(self.skewed_tasks))
        if self.postgres:  # As autovacuum would have by the time that anyone looked.
            with psycopg.connect(site.database_url, autocommit=True) as connection:
                connection.execute("VACUUM ANALYZE")
        return site

    @cached_property
    def floor_url(self) -> str:
        site = self.site()
        site.python("-m", "benchmarks.floor")
        with socket.create_server(("127.0.0.1", 0)) as listener:
            options = ["--workers=2", f"--bind=fd://{listener.fileno()}", "--log-level=warning", "--no-control-socket"]
            site.start("-m", "gunicorn", *options, "benchmarks.floor", pass_fds=[listener.fileno()])
            return f"http://127.0.0.1:{listener.getsockname()[1]}"

    def floor_client(self) -> FloorClient:
        return self.enter_context(FloorClient(self.floor_url))

    def floor_seconds(self) -> float:
        (floor := self.floor_client()).open()
        return median(seconds_of(floor.save)[0] for _ in range(200))


class Site:
    def __init__(self, stage: Stage, home: Path, database_url: str) -> None:
        self.stage, self.home, self.database_url = stage, home, database_url
        self.environment = os.environ | {"WORKBENCH_HOME": str(home), "DATABASE_URL": database_url, "WORKBENCH_URL": ""}

    def python(self, *arguments: str) -> str:
        command = [sys.executable, *arguments]
        done = subprocess.run(command, env=self.environment, cwd=ROOT, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{' '.join(arguments)}: {done.stderr}")
        return done.stdout

    def command(self, *arguments: str) -> None:
        """Run a command for its time alone. Only status 2 is an error: the others are verdicts."""
        command, quiet = [sys.executable, "manage.py", *arguments], subprocess.DEVNULL
        done = subprocess.run(command, env=self.environment, cwd=ROOT, stdout=quiet, stderr=subprocess.PIPE, text=True)
        if done.returncode == 2:
            raise RuntimeError(f"{' '.join(arguments)}: {done.stderr}")

    def start(self, *arguments: str, **options: Any) -> subprocess.Popen[str]:
        return self.spawn([sys.executable, *arguments], **options)

    def spawn(self, command: list[str], **options: Any) -> subprocess.Popen[str]:
        process = subprocess.Popen(command, env=self.environment, cwd=ROOT, text=True, process_group=0, **options)
        self.stage.enter_context(process)
        self.stage.callback(_kill, process)
        return process

    def load(self, kind: str, lines: Iterable[str], *options: str) -> None:
        path = self.home / kind
        with path.open("w") as file:
            file.writelines(f"{line}\n" for line in lines)
        self.python("manage.py", "import", kind, SLUG, str(path), *options)
        path.unlink()

    def fill(self, *, tasks: int, documents: int = DOCUMENTS) -> "Site":
        """Pool 100 items a task, for two reviews each. Ann and Bob have already judged the first tenth."""
        self.python("manage.py", "migrate")
        self.python("manage.py", "project", "create", SLUG, "--reviews", "2")
        self.load("corpus", data.corpus(documents))
        self.load("pack", data.pack(tasks))
        self.load("run", data.run(tasks, documents), "--name", "base")
        self.load("run", data.run(tasks, documents, shuffled=True), "--name", "other")
        self.python("manage.py", "pool", SLUG, "base", "other", "--depth", str(data.DEPTH))
        self.load("judgments", data.judgments(tasks // 10, documents, ["ann", "bob"]))
        self.python("manage.py", "plan")
        return self

    def serve(self) -> tuple[subprocess.Popen[str], str]:
        log = self.stage.enter_context((self.home / "server.log").open("a"))
        process = self.start("manage.py", "serve", "--port", "0", stdout=subprocess.PIPE, stderr=log)
        assert process.stdout
        return process, re.findall(r"http://[\d.:]+", process.stdout.readline())[0]

    @cached_property
    def url(self) -> str:
        return self.serve()[1]

    def inside(self, job: str, *names: str) -> Any:
        return json.loads(self.python("-m", "benchmarks.inside", job, SLUG, *names))

    def clients(self, *names: str, url: str = "") -> list[Client]:
        sessions = self.inside("sessions", *names)
        return [self.stage.enter_context(Client(url or self.url, SLUG, session)) for session in sessions]


def _kill(process: subprocess.Popen[str]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
