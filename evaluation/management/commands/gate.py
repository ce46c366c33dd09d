import sys
from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from evaluation.management.comparison import ComparisonCommand
from evaluation.portable.gating import Gate
from evaluation.reporting.exports import FORMATS
from evaluation.reporting.junit import junit_xml
from evaluation.reporting.report import Report
from evaluation.reporting.text import verdict_lines
from judging.formats import readers
from workbench.wording import count

EXIT_STATUS = {"ship": 0, "hold": 1, "review": 3}


class Command(ComparisonCommand):
    help = "Give the verdict as an exit status: 0 ship, 1 hold, 3 review. With --fixture it needs no database."
    offline = False

    def run_from_argv(self, argv: list[str]) -> None:
        # The two forms take different positional arguments, which one parser cannot describe.
        self.offline = any(each.partition("=")[0] == "--fixture" for each in argv)
        super().run_from_argv(argv)

    def add_arguments(self, parser: ArgumentParser) -> None:
        if self.offline:
            parser.add_argument("--fixture", required=True, type=Path, metavar="FOLDER", help="from 'export fixture'")
            parser.add_argument("run", type=Path, metavar="RUN_FILE")
            parser.add_argument("--format", default="", choices=readers.FORMATS["run"], help="default: by content")
            parser.add_argument("--missing-is-empty", action="store_true", help="queries not in it had no results")
            parser.add_argument("--corpus", type=Path, metavar="FILE", help="today's; changed content is stale")
            parser.add_argument("--unjudged", type=Path, metavar="FILE", help="list what to judge, as CSV to import")
            parser.add_argument("--json", action="store_true")
        else:
            super().add_arguments(parser)
            parser.epilog = "With no database: gate --fixture FOLDER RUN_FILE. 'gate --help --fixture' has its options."
        parser.add_argument("--junit", type=Path, metavar="FILE", help="write a test for each rule, as JUnit XML")
        parser.add_argument("--markdown", type=Path, metavar="FILE", help="write a summary for a pull request")

    def needs_database(self, options: dict[str, Any]) -> bool:
        return not self.offline

    def handle(self, **options: Any) -> None:
        report = (
            self._against_fixture(options)
            if self.offline
            else self.report(options, ahead=options["json"] or bool(options["markdown"]))
        )
        if options["junit"]:
            _write(options["junit"], [junit_xml(report)])
        if options["markdown"]:
            _write(options["markdown"], FORMATS["markdown"].write(report))
        if options["json"]:
            self.write_json(report)
        else:
            self.write_lines(verdict_lines(report))
        self.stdout.flush()
        if status := EXIT_STATUS[report["verdict"]]:
            sys.exit(status)

    def _against_fixture(self, options: dict[str, Any]) -> Report:
        gate = Gate(options["fixture"])
        if options["corpus"]:
            gate.check_corpus(options["corpus"])
        gated = gate.judge_file(options["run"], format=options["format"], missing_is_empty=options["missing_is_empty"])
        if options["unjudged"]:
            _write(options["unjudged"], gated.unjudged_csv())
        if gated.unjudged:
            where = options["unjudged"] or "the file that --unjudged FILE writes"
            self.note(f"To have {count(len(gated.unjudged), 'result')} judged, give 'import judgments' {where}.")
        if gated.report["missing"] and not options["missing_is_empty"]:
            self.note("If the queries that the run file lacks had no results, add --missing-is-empty.")
        return gated.report


def _write(path: Path, chunks: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(chunks), "utf-8", errors="replace", newline="")
