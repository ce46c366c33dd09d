from argparse import ArgumentParser
from typing import Any

from judging.domain.snapshots.sources import find_source, freeze_now
from workbench.accounts.projects import find_project
from workbench.command import WorkbenchCommand


class Command(WorkbenchCommand):
    help = "Freeze a saved source as a snapshot."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("source", help="a name from 'workbench import source'")
        parser.add_argument("--name", default="", help="of the snapshot (default: the date)")
        parser.add_argument("--resume", action="store_true", help="fetch only what the last attempt did not get")

    def handle(self, *, slug: str, source: str, name: str, resume: bool, **options: Any) -> None:
        self.finish(freeze_now(find_source(find_project(slug), source), name, resume=resume))
