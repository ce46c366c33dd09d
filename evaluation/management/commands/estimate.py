from argparse import ArgumentParser
from typing import Any

from evaluation.domain import comparing
from evaluation.domain.forecasts import correcting, draws
from evaluation.management.comparison import add_pair, find_pair
from evaluation.reporting.corrections import as_text
from judging.domain.locking import locked
from workbench.accounts.audit import COMMAND_LINE
from workbench.accounts.projects import find_project
from workbench.command import WorkbenchCommand
from workbench.errors import Refused


class Command(WorkbenchCommand):
    help = "Estimate a comparison's headline from a model's grades, corrected by a random sample that people judge."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_pair(parser)
        parser.add_argument("--sample", type=int, metavar="N", help="draw a sample of N tasks, or enlarge it to N")
        parser.add_argument("--seed", type=int, help="for the first draw (default: a random one, which is recorded)")
        parser.add_argument("--json", action="store_true")

    def handle(self, *, slug: str, sample: int | None, seed: int | None, json: bool, **options: Any) -> None:
        if seed is not None and sample is None:
            raise Refused("--seed goes with --sample.")
        project = find_project(slug)
        runs = find_pair(project, options)
        if sample is not None:
            with locked(project):  # A refused size must not begin a comparison, which would fix its policy.
                draws.draw_sample(comparing.begin(project, *runs), sample, by=COMMAND_LINE, seed=seed)
        found = correcting.corrected(comparing.begin(project, *runs))
        if json:
            self.write_json(found)
        else:
            self.stdout.write("\n".join(as_text(found)))
