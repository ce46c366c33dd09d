from argparse import ArgumentParser
from typing import Any

from evaluation.domain.overviews.trends import LAST, trend
from evaluation.reporting.exports import FORMATS
from evaluation.reporting.overviews.files import written
from workbench.accounts.projects import find_project
from workbench.command import WorkbenchCommand


class Command(WorkbenchCommand):
    help = "List the runs' scores over time, on today's grades, and the signed decisions."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--run", default="", metavar="NAME", help="only the versions of this run")
        parser.add_argument("--last", type=int, default=LAST, metavar="N", help=f"how many runs (default: {LAST})")
        parser.add_argument("--json", action="store_true")
        parser.add_argument("--format", choices=FORMATS, default="text")

    def handle(self, *, slug: str, run: str, last: int, **options: Any) -> None:
        self.stream(written(trend(find_project(slug), run, last), "json" if options["json"] else options["format"]))
