from argparse import ArgumentParser
from typing import Any

from judging.domain.tasks.drafting import Order
from judging.domain.tasks.holdouts import SEED
from judging.domain.tasks.sampling import sample_log
from workbench.accounts.projects import find_project
from workbench.command import WorkbenchCommand


class Command(WorkbenchCommand):
    help = "Add tasks from the query logs, or draw a holdout."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.epilog = "Each N is what the group is to hold in all, so the same command again adds nothing."
        parser.add_argument("slug")
        sizes = {
            "head": "the most searched queries",
            "tail": "a random sample of the rest",
            "zero-result": "the queries that most often found nothing",
            "holdout": "how many of all the tasks to seal",
        }
        for name, meaning in sizes.items():
            parser.add_argument(f"--{name}", type=int, default=0, metavar="N", help=meaning)
        parser.add_argument(
            "--high-stakes", action="append", default=[], metavar="QUERY", help="add a rare task, marked critical"
        )
        parser.add_argument(
            "--merge", action="store_true", help="merge spellings that differ only in case, accents or spacing"
        )
        parser.add_argument("--seed", type=int, default=SEED, help=f"default: {SEED}")
        parser.add_argument("--by", default="", metavar="NAME", help="who drew it, for the record")
        parser.add_argument("--dry-run", action="store_true", help="list the tasks, and store nothing")

    def handle(self, *, slug: str, high_stakes: list[str], by: str, dry_run: bool, **options: Any) -> None:
        given = {name: options[name] for name in ("head", "tail", "zero_result", "holdout", "seed", "merge")}
        order = Order(**given, high_stakes=dict.fromkeys(high_stakes, ""))
        sampled = sample_log(find_project(slug), order, by=by[:150], dry=dry_run)
        self.note(*sampled.outcome.notes)
        if dry_run:
            for task in sampled.draft.tasks:
                mark = "holdout" if task.holdout else "critical" if task.critical else ""
                self.stdout.write("\t".join([*task.groups, f"{task.volume:.15g}", mark, *task.queries]))
        self.stdout.write(sampled.outcome.summary)
