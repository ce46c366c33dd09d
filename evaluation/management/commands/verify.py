from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from evaluation.domain.decisions.verifying import printable, verify
from evaluation.reporting.sentences import signed
from workbench.command import WorkbenchCommand
from workbench.errors import Refused
from workbench.wording import count


class Command(WorkbenchCommand):
    help = "Check a decision's bundle, and recompute its numbers, with no database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("bundle", type=Path, metavar="FILE.zip")
        parser.add_argument("--fingerprint", default="", help="also require this one, as the decision's page shows it")

    def needs_database(self, options: dict[str, Any]) -> bool:
        return False

    def handle(self, *, bundle: Path, fingerprint: str, **options: Any) -> None:
        with bundle.open("rb") as stream:
            found = verify(str(bundle), stream)
        if fingerprint and fingerprint.strip().lower() != found.fingerprint:
            raise Refused(f"{bundle} is not the bundle that you named: its fingerprint is {found.fingerprint}.")
        self.note(*(f"Within the noise of resampling: {each}." for each in found.noise))
        decision, report = found.record["decision"], found.record["report"]
        override = f", overriding the verdict {decision['verdict']}" * decision["override"]
        lines = [
            f"Verified: {report['baseline']['name']} → {report['candidate']['name']}, signed {decision['choice']} "
            f"by {decision['by']} on {decision['at'][:10]}{override}.",
            f"{count(found.members, 'member')} intact. {count(found.items, 'item')} recomputed from "
            f"{count(found.judgments, 'judgment')}: the verdict is {report['verdict']}, and {report['headline']} "
            f"changes by {signed(report['measures'][report['headline']]['difference'])}.",
            f"Fingerprint: {found.fingerprint}",
        ]
        self.write_lines(map(printable, lines))
