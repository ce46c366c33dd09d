from argparse import ArgumentParser
from typing import Any

from judging.domain.captures import capturing
from judging.domain.captures.rankers import find_ranker
from workbench.accounts.projects import find_project
from workbench.command import WorkbenchCommand
from workbench.errors import Refused
from workbench.jobs.running import run_now


class Command(WorkbenchCommand):
    help = "Ask rankers for every query of the pack, and store each one's answers as a run."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("rankers", nargs="+", metavar="ranker")
        parser.add_argument("--name", default="", help="of the run (default: the ranker's)")
        parser.add_argument("--snapshot", default="", help="the one that the engine holds (default: latest)")
        parser.add_argument("--freeze", action="store_true", help="make a snapshot of the fields that are returned")

    def handle(self, *, slug: str, rankers: list[str], name: str, **options: Any) -> None:
        if name and len(rankers) > 1:
            raise Refused("--name is for one ranker. With several, each run takes its ranker's name.")
        project = find_project(slug)
        wanted = [capturing.Wanted(find_ranker(project, each).pk, name or each) for each in dict.fromkeys(rankers)]
        arguments = capturing.plan(project, wanted, snapshot=options["snapshot"], freeze=options["freeze"])
        self.finish(run_now(project, capturing.capture, arguments, title=capturing.title_of(wanted)))
