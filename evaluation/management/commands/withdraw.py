from argparse import ArgumentParser
from typing import Any

from evaluation.domain.withdrawals import withdraw_import
from judging.domain.dry_runs import perform
from workbench.accounts.projects import find_project
from workbench.command import WorkbenchCommand


class Command(WorkbenchCommand):
    help = "Take a mistaken import back, or with no number list the imports."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("number", type=int, nargs="?")
        parser.add_argument("--dry-run", action="store_true", help="say what it would do, and change nothing")

    def handle(self, *, slug: str, number: int | None, **options: Any) -> None:
        project = find_project(slug)
        if number is None:
            for each in project.imports.filter(withdrawn_at=None).order_by("id"):
                self.stdout.write(f"{each.pk}\t{each.created_at:%Y-%m-%d %H:%M}\t{each.file_name}\t{each.summary}")
            return
        outcome = perform(lambda: withdraw_import(project, number), dry=options["dry_run"])
        self.note(*outcome.notes)
        self.stdout.write(outcome.summary)
