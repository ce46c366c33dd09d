"""What the commands that compare two runs share."""

from argparse import ArgumentParser
from collections.abc import Sequence
from typing import Any

from evaluation.domain import comparing
from evaluation.domain.policies import check_version
from evaluation.reporting.report import Report
from evaluation.scoring.measures import Measure
from judging.domain.results.runs import find_run
from judging.models import Run
from workbench.accounts.models import Project
from workbench.accounts.projects import find_project
from workbench.command import WorkbenchCommand


def add_pair(parser: ArgumentParser, *, with_policy: bool = False) -> None:
    parser.add_argument("slug")
    parser.add_argument("baseline", help="a run's name, or NAME@VERSION")
    parser.add_argument("candidate")
    if with_policy:
        parser.add_argument(
            "--policy", default="", metavar="N|latest", help="a later one than the comparison began under"
        )


def find_pair(project: Project, options: dict[str, Any]) -> tuple[Run, Run]:
    return find_run(project, options["baseline"]), find_run(project, options["candidate"])


class ComparisonCommand(WorkbenchCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add_pair(parser, with_policy=True)
        parser.add_argument("--json", action="store_true")

    def checked_project(self, options: dict[str, Any], measures: Sequence[str]) -> Project:
        """A typing error must not begin a comparison, which would fix its policy."""
        project = find_project(options["slug"])
        for name in measures:
            if own := Measure.parse(name).own:
                own.load()
        check_version(project, options["policy"])
        return project

    def report(self, options: dict[str, Any], measures: Sequence[str] = (), *, ahead: bool = True) -> Report:
        project = self.checked_project(options, measures)
        comparison = comparing.begin(project, *find_pair(project, options))
        return comparing.report(comparison, measures, options["policy"], ahead=ahead)
