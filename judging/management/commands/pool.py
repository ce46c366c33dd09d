from argparse import ArgumentParser
from typing import Any

from judging.domain.results.runs import find_run
from judging.domain.reviewing.pooling import open_pool
from judging.domain.reviewing.queue import WANTED
from judging.domain.status import blank_cards
from workbench.accounts.projects import find_project
from workbench.command import WorkbenchCommand
from workbench.wording import count


class Command(WorkbenchCommand):
    help = "Put the top results of runs up for judging."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("runs", nargs="+", metavar="run", help="the first is the baseline")
        parser.add_argument("--depth", type=int, default=10, help="results per query and run (default: 10)")

    def handle(self, *, slug: str, runs: list[str], depth: int, **options: Any) -> None:
        project = find_project(slug)
        _, new = open_pool(project, [find_run(project, name) for name in runs], depth)
        self.note(*filter(None, [blank_cards(project)]))
        waiting = project.items.filter(WANTED).count()
        self.stdout.write(f"Pooled to depth {depth}: {count(new, 'new item')}, {waiting:,} in the queue.")
