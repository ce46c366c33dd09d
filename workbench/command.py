"""What the product's commands share."""

import json
from argparse import SUPPRESS
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from django.core.management.base import BaseCommand, CommandParser

from workbench.errors import Refused

if TYPE_CHECKING:  # Some commands start without loading any model.
    from workbench.jobs.models import Job


class WorkbenchCommand(BaseCommand):
    requires_system_checks: list[str] = []

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        for action in parser._actions:
            if action.dest in ("version", "verbosity", "settings", "pythonpath", "no_color", "force_color"):
                action.help = SUPPRESS
        return parser

    def needs_database(self, options: dict[str, Any]) -> bool:
        return True

    def execute(self, *args: Any, **options: Any) -> str | None:
        self.stderr.style_func = None  # Notes go here too, and they are not errors.
        if self.needs_database(options):
            from workbench.database import prepare  # It loads the ORM, which `score` does without.

            prepare()
        return super().execute(*args, **options)

    def note(self, *messages: str) -> None:
        for message in messages:
            self.stderr.write(message)

    def finish(self, job: "Job") -> None:
        """Say how a job went. One that failed even in part is an error, though what it stored stays."""
        failures = job.steps.filter(failed=True).order_by("id")
        self.note(*job.notes, *(f"{step.name}: {step.value}" for step in failures[:10]))
        if job.state != job.State.DONE:
            raise Refused(job.summary or f"the job is {job.state}.")
        self.stdout.write(job.summary)
        if failed := failures.count():
            raise Refused(f"{failed:,} of its steps failed. To do those again: workbench worker --retry {job.pk}")

    def write_json(self, value: object) -> None:
        self.stdout.write(json.dumps(value, indent=2, allow_nan=False))

    def write_lines(self, lines: Iterable[str]) -> None:
        self.stream(f"{line}\n" for line in lines)

    def stream(self, chunks: Iterable[str]) -> None:
        for chunk in chunks:
            self.stdout.write(chunk, ending="")
