import sys
from typing import Any

from evaluation.management.comparison import ComparisonCommand
from evaluation.reporting.text import verdict_lines

EXIT_STATUS = {"ship": 0, "hold": 1, "review": 3}


class Command(ComparisonCommand):
    help = "Give the verdict as an exit status: 0 ship, 1 hold, 3 review."

    def handle(self, **options: Any) -> None:
        report = self.report(options)
        if options["json"]:
            self.write_json(report)
        else:
            self.stream(f"{line}\n" for line in verdict_lines(report))
        self.stdout.flush()
        if status := EXIT_STATUS[report["verdict"]]:
            sys.exit(status)
