from argparse import ArgumentParser
from typing import Any

from evaluation.management.comparison import ComparisonCommand
from evaluation.reporting.text import report_lines


class Command(ComparisonCommand):
    help = "Compare a candidate run with a baseline."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "-m", "--measure", dest="measures", action="extend", nargs="+", default=[], metavar="MEASURE"
        )

    def handle(self, **options: Any) -> None:
        report = self.report(options, options["measures"])
        if options["json"]:
            self.write_json(report)
        else:
            self.stream(f"{line}\n" for line in report_lines(report))
