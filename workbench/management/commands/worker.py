import signal
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from workbench.command import WorkbenchCommand
from workbench.errors import Refused
from workbench.jobs import running
from workbench.jobs.models import Job
from workbench.jobs.worker import Worker


class Command(WorkbenchCommand):
    help = "Run background jobs, beside or in place of those that 'serve' runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--jobs", type=int, default=2, help="how many at once (default: 2)")
        parser.add_argument("--retry", type=int, metavar="JOB", help="do again what failed in this job, and stop")
        parser.add_argument("--job", type=int, help=SUPPRESS)

    def handle(self, *, jobs: int, job: int | None, **options: Any) -> None:
        if options["retry"] is not None:
            self.retry(options["retry"])
            return
        if job is not None:
            running.run(job)
            return
        worker = Worker(max(jobs, 1))
        for stop in (signal.SIGTERM, signal.SIGINT):
            signal.signal(stop, lambda *_: worker.stop())
        self.note("Waiting for jobs.")
        worker.watch()

    def retry(self, number: int) -> None:
        job = Job.objects.filter(pk=number).first()
        if not job or not running.can_retry(job):
            raise Refused(f"there is no job {number} with anything to do again.")
        running.retry_now(job)
        self.finish(job)
