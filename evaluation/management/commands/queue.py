from argparse import ArgumentParser
from typing import Any

from evaluation.domain.forecasts.planning import listed, plan
from workbench.accounts.projects import find_project
from workbench.command import WorkbenchCommand
from workbench.errors import Refused


class Command(WorkbenchCommand):
    help = "List a project's open items, most useful first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--limit", type=int, metavar="N")
        parser.add_argument("--json", action="store_true")

    def handle(self, *, slug: str, limit: int | None, **options: Any) -> None:
        if limit is not None and limit < 0:
            raise Refused("The limit must be 0 or more.")
        planned = plan(find_project(slug))
        rows = listed(planned[:limit])
        if options["json"]:
            self.write_json(rows)
        else:
            columns = ("task", "doc", "anchor", "state", "batch")
            lines = [columns, *([" ".join(str(row[name]).split()) for name in columns] for row in rows)]
            self.write_lines(map("\t".join, lines))
        if not planned:
            self.note("Nothing is open. 'workbench pool' opens the results of runs for judging.")
