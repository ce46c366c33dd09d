from argparse import ArgumentParser
from typing import Any

from evaluation.domain.health import health_of
from judging.domain.tasks.samples import share_text
from workbench.accounts.projects import find_project
from workbench.command import WorkbenchCommand
from workbench.wording import count, some


class Command(WorkbenchCommand):
    help = "Check a pack: its size, its conditions, near-duplicates and the traffic it covers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--json", action="store_true")

    def handle(self, *, slug: str, json: bool, **options: Any) -> None:
        health = health_of(find_project(slug), with_scores=True)
        if json:
            self.write_json(health.as_dict())
            return
        lines = [
            " ".join(health.size.sentences),
            f"Holdout: {count(health.holdout, 'task')}.",
            f"No acceptance condition: {some(task.case_id for task in health.bare) or 'none'}.",
            f"Near-duplicates: {count(len(health.twins), 'pair')}.",
            *(f"  {each.first.case_id} and {each.second.case_id}: {each.difference}" for each in health.twins),
        ]
        if coverage := health.coverage:
            lines.append(f"Traffic covered: {share_text(coverage.share)}.")
            for title, rows in (("Most searched, and in no task", coverage.missed), ("Frequent and new", coverage.new)):
                lines += [f"{title}:", *(f"  {share_text(row.share):>6}  {row.text}" for row in rows)] if rows else []
        else:
            lines.append("Traffic covered: unknown, since no log counts searches.")
        self.stdout.write("\n".join(lines))
