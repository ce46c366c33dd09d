from argparse import ArgumentParser
from typing import Any

from evaluation.management.comparison import ComparisonCommand
from evaluation.reporting.exports import FORMATS


class Command(ComparisonCommand):
    help = "Compare a candidate run with a baseline."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "-m", "--measure", dest="measures", action="extend", nargs="+", default=[], metavar="MEASURE"
        )
        parser.add_argument("--format", choices=FORMATS, default="text", help="markdown suits a pull request")

    def handle(self, **options: Any) -> None:
        report = self.report(options, options["measures"])
        self.stream(FORMATS["json" if options["json"] else options["format"]].write(report))
