from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluation.domain.offline.replaying import replay_files
from evaluation.reporting.replays import summary_lines
from workbench.bar import terminal_bar
from workbench.command import WorkbenchCommand


class Command(WorkbenchCommand):
    help = "Judge a finished collection again in the queue's order, to measure the forecast. It needs no database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("qrels", type=Path)
        parser.add_argument("runs", nargs="+", type=Path, metavar="run")
        parser.add_argument("--policy", type=Path, metavar="FILE.toml")
        parser.add_argument("--suggestions", type=Path, action="append", default=[], metavar="QRELS", help="a model's")
        parser.add_argument("--pairs", type=int, default=200, help="at most so many, drawn at random (default: 200)")
        parser.add_argument("--seed", type=int, default=0, help="for that draw")
        parser.add_argument("--step", type=float, default=2, metavar="PERCENT", help="between looks (default: 2)")
        parser.add_argument("--json", action="store_true")

    def needs_database(self, options: dict[str, Any]) -> bool:
        return False

    def handle(self, *, qrels: Path, runs: list[Path], step: float, **options: Any) -> None:
        chosen = {name: options[name] for name in ("policy", "suggestions", "pairs", "seed")}
        with terminal_bar() as report:
            summary = replay_files(qrels, runs, step=step / 100, note=self.note, report=report, **chosen)
        if options["json"]:
            self.write_json(summary)
        else:
            self.write_lines(summary_lines(summary))
