from argparse import ArgumentParser
from typing import Any

from evaluation.domain.forecasts.forecasting import stop_judging
from evaluation.management.comparison import add_pair, find_pair
from workbench.accounts.projects import find_project
from workbench.command import WorkbenchCommand


class Command(WorkbenchCommand):
    help = "Stop judging a candidate. Its grades stay, and pooling it again takes it up where it stopped."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_pair(parser)

    def handle(self, *, slug: str, **options: Any) -> None:
        project = find_project(slug)
        outcome = stop_judging(project, *find_pair(project, options))
        self.note(*outcome.notes)
        self.stdout.write(outcome.summary)
