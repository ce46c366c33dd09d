from argparse import ArgumentParser
from typing import Any

from evaluation.domain import tuning
from evaluation.reporting.sentences import signed
from judging.domain.captures.capturing import capture
from judging.domain.captures.rankers import find_ranker
from workbench.accounts.projects import find_project
from workbench.command import WorkbenchCommand
from workbench.errors import Refused
from workbench.jobs.running import run_now
from workbench.wording import count


class Command(WorkbenchCommand):
    help = "Score a grid of a ranker's weights against the stored grades."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("ranker")
        parser.add_argument("grid", nargs="+", metavar="FIELD=1,2,5")
        parser.add_argument("--pool", action="store_true", help="put what is new up for judging")
        parser.add_argument("--json", action="store_true")

    def handle(self, *, slug: str, ranker: str, grid: list[str], **options: Any) -> None:
        project = find_project(slug)
        weights = tuning.read_grid(dict(each.partition("=")[::2] for each in grid))
        trial, arguments = tuning.begin_trial(find_ranker(project, ranker), weights)
        job = run_now(project, capture, arguments, title=f"Try weights for {ranker}")
        self.note(*job.notes)
        if job.state != job.State.DONE:
            raise Refused(job.summary)
        if options["pool"]:
            self.note(f"Pooled: {count(tuning.pool_variants(trial), 'new item')} to judge.")
        found = tuning.results(trial)
        if options["json"]:
            self.write_json(found)
            return
        self.stdout.write(f"{found['headline']:>10}{'change':>9}{'unjudged':>10}  run")
        for each in found["variants"]:
            self.stdout.write(
                f"{each['score']:>10.6f}{signed(each['difference']):>9}{each['unjudged']:>10,}  {each['run']}"
            )
