import io
from argparse import ArgumentParser
from typing import Any

from judging.domain.exporting import EXPORTS, export
from workbench.accounts.projects import find_project
from workbench.command import WorkbenchCommand


class Command(WorkbenchCommand):
    help = "Write a project's judgments, rulings, suggestions or pack to standard output."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("what", choices=list(dict.fromkeys(what for what, _ in EXPORTS)))
        parser.add_argument("slug")
        parser.add_argument("--format", default="csv", help="csv, or for judgments trec: the grades in force as qrels")

    def handle(self, *, what: str, slug: str, format: str, **options: Any) -> None:
        with io.TextIOWrapper(export(find_project(slug), what, format), "utf-8", newline="") as file:
            self.stream(iter(lambda: file.read(1 << 16), ""))
