import os
import secrets
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from evaluation.domain import comparing
from evaluation.domain.decisions import deciding
from evaluation.domain.policies import check_version
from evaluation.management.comparison import add_pair, find_pair
from workbench.accounts.projects import find_project
from workbench.command import WorkbenchCommand
from workbench.errors import Refused


class Command(WorkbenchCommand):
    help = "Sign ship or hold, and write the bundle that lets anyone check it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_pair(parser, with_policy=True)
        parser.add_argument("choice", choices=["ship", "hold"])
        parser.add_argument("--by", required=True, metavar="NAME")
        parser.add_argument("--reason", required=True, metavar="TEXT")
        parser.add_argument("--bundle", type=Path, metavar="FILE.zip", help="the decision's page also offers it")
        parser.add_argument("--override", action="store_true", help="confirm a choice that is not the verdict")
        parser.add_argument("--retest", default="", metavar="TEXT", help="for a hold: what to try before asking again")

    def handle(self, *, slug: str, bundle: Path | None, policy: str, **options: Any) -> None:
        project = find_project(slug)
        said = {name: options[name] for name in ("choice", "by", "reason", "retest", "override")}
        intent = deciding.Intent(**said, policy_version=policy)
        # A typing error must not begin a comparison, which would fix its policy.
        deciding.check_intent(project, intent)
        check_version(project, policy)
        runs = find_pair(project, options)
        with _whole_or_not_at_all(bundle) if bundle else nullcontext() as write:
            try:
                decision = deciding.sign(comparing.begin(project, *runs), intent, write)
            except deciding.NeedsOverride as error:
                raise Refused(f"{error} Confirm it with --override.") from error
        override = f", overriding the verdict {decision.verdict}" * decision.override
        self.stdout.write(f"Signed {decision.choice} for {runs[0]} → {runs[1]}{override}.")
        self.stdout.write(f"Fingerprint: {decision.fingerprint}")


@contextmanager
def _whole_or_not_at_all(path: Path) -> Iterator[Callable[[bytes], None]]:
    """Find out first that the file can be written, and give it its name only once the decision is stored."""
    draft = path.parent / f".bundle-{secrets.token_hex(6)}"

    def write(data: bytes) -> None:
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise Refused(f"{path} cannot be written ({error.strerror}), so nothing was signed.") from error

    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        raise Refused(f"{path} is not a file that can be written, so nothing was signed.")
    try:
        write(b"")
        yield write
        draft.replace(path)
    finally:
        if draft.exists():
            draft.unlink()
