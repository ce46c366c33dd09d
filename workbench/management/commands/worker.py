import signal
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from workbench.command import WorkbenchCommand
from workbench.jobs.running import run
from workbench.jobs.worker import Worker


class Command(WorkbenchCommand):
    help = "Run background jobs, beside or in place of those that 'serve' runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--jobs", type=int, default=2, help="how many at once (default: 2)")
        parser.add_argument("--job", type=int, help=SUPPRESS)

    def handle(self, *, jobs: int, job: int | None, **options: Any) -> None:
        if job is not None:
            run(job)
            return
        worker = Worker(max(jobs, 1))
        for stop in (signal.SIGTERM, signal.SIGINT):
            signal.signal(stop, lambda *_: worker.stop())
        self.note("Waiting for jobs.")
        worker.watch()
