from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from judging.domain.suggestions import suggesting
from workbench.accounts.projects import find_project
from workbench.command import WorkbenchCommand
from workbench.errors import Refused
from workbench.jobs.running import run_now


class Command(WorkbenchCommand):
    help = "Ask the project's model to suggest grades, for the most useful items first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--limit", type=int, metavar="N", help="items at most (default: all)")
        parser.add_argument("--again", action="store_true", help="also those whose answer was unusable before")
        parser.add_argument("--dry-run", action="store_true", help="count the items and tokens, and send nothing")
        parser.add_argument("--json", action="store_true", help="with --dry-run")

    def handle(self, *, slug: str, limit: int | None, again: bool, **options: Any) -> None:
        project = find_project(slug)
        if not options["dry_run"]:
            if options["json"]:
                raise Refused("--json is for --dry-run.")
            arguments = {"limit": limit, "again": again}
            self.finish(run_now(project, suggesting.suggest, arguments, title=suggesting.title_of(project)))
        elif options["json"]:
            self.write_json(asdict(suggesting.estimate(project, limit, again=again)))
        else:
            self.stdout.write(str(suggesting.estimate(project, limit, again=again)))
