from argparse import ArgumentParser
from typing import Any

from evaluation.domain.offline.score_files import score_files
from workbench.command import WorkbenchCommand


class Command(WorkbenchCommand):
    help = "Score run files against a qrels file, with no database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("qrels")
        parser.add_argument("runs", nargs="+", metavar="run")
        parser.add_argument(
            "-m", "--measure", dest="measures", action="extend", nargs="+", required=True, metavar="MEASURE"
        )
        parser.add_argument("--gain", choices=["exp", "linear"], default="exp", help="2^grade - 1, or the grade")
        parser.add_argument("--threshold", type=int, help="the lowest acceptable grade (default: 2, or 1 on 0-1 qrels)")
        parser.add_argument("--per-query", action="store_true")

    def needs_database(self, options: dict[str, Any]) -> bool:
        return False

    def handle(self, *, qrels: str, runs: list[str], measures: list[str], **options: Any) -> None:
        chosen = {name: options[name] for name in ("gain", "threshold", "per_query")}
        self.stream(score_files(qrels, runs, measures, note=self.note, **chosen))
