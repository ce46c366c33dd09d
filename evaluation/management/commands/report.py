from argparse import ArgumentParser
from typing import Any

from evaluation.domain.overviews import candidates, content_comparison
from evaluation.management.comparison import ComparisonCommand
from evaluation.reporting.exports import FORMATS
from evaluation.reporting.overviews.figures import Overview
from evaluation.reporting.overviews.files import written
from judging.domain.results.runs import find_run
from workbench.accounts.audit import COMMAND_LINE
from workbench.errors import Refused


class Command(ComparisonCommand):
    help = "Compare one or several candidate runs with a baseline."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("others", nargs="*", default=[], metavar="candidate", help="more, for corrected tests")
        parser.add_argument(
            "-m", "--measure", dest="measures", action="extend", nargs="+", default=[], metavar="MEASURE"
        )
        parser.add_argument("--format", choices=FORMATS, default="text", help="markdown suits a pull request")
        parser.add_argument("--content", action="store_true", help="for runs on different snapshots; no verdict")
        parser.add_argument("--pool", action="store_true", help="with --content, queue what needs judging")

    def handle(self, **options: Any) -> None:
        format = "json" if options["json"] else options["format"]
        if options["pool"] and not options["content"]:
            raise Refused("--pool goes with --content. Any other comparison pools its runs when it begins.")
        if options["content"] and options["others"]:
            raise Refused("--content compares one candidate with the baseline.")
        if options["content"] or options["others"]:
            self.stream(written(self.overview(options), format))
        else:
            self.stream(FORMATS[format].write(self.report(options, options["measures"])))

    def overview(self, options: dict[str, Any]) -> Overview:
        measures, policy = options["measures"], options["policy"]
        project = self.checked_project(options, measures)
        baseline, *runs = (
            find_run(project, name) for name in (options["baseline"], options["candidate"], *options["others"])
        )
        if not options["content"]:
            return candidates.overview(candidates.begin_all(project, baseline, runs), measures, policy)
        if options["pool"]:
            content_comparison.pool(project, baseline, runs[0], COMMAND_LINE, policy)
        return content_comparison.overview(project, baseline, runs[0], measures, policy)
