import io
import shutil
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from judging.domain.exports.exporting import EXPORTS, export, formats_of
from judging.domain.results.runs import find_run
from workbench.accounts.models import Project
from workbench.accounts.projects import find_project
from workbench.command import WorkbenchCommand
from workbench.errors import Refused

HELP = {
    "judgments": "everyone's grades; in other tools' formats, the grades in force",
    "rulings": "the editors' grades",
    "unsure": "the answers “can't tell”, with their reasons",
    "suggestions": "models' grades",
    "pack": "the tasks",
    "run": "a run's lists; never the holdout's",
    "corpus": "a snapshot's documents",
    "sheet": "the items that await a review, blind, for someone with no account",
    "audit": "the audit log",
}


class Command(WorkbenchCommand):
    help = "Write grades, the pack, a run, a corpus or a judging sheet to standard output, or a CI fixture to a folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        kinds = parser.add_subparsers(dest="what", required=True)
        for what in dict.fromkeys(what for what, _ in EXPORTS):
            table = kinds.add_parser(what, help=HELP[what])
            table.add_argument("slug")
            table.add_argument("--format", default="csv", help=", ".join(formats_of(what)))
            if what == "judgments":
                table.add_argument("--index", default="", help="for rre and rank_eval (default: the slug)")
            if what == "run":
                table.add_argument("--name", required=True, help="a run's name, or NAME@VERSION")
            if what == "corpus":
                table.add_argument("--snapshot", default="", help="(default: the newest)")
            if what == "sheet":
                table.add_argument("--reviewer", default="", help="fill in this name, and leave out what they know")
                table.add_argument("--limit", type=int, metavar="ROWS")
        fixture = kinds.add_parser("fixture", help="files to commit, for 'gate --fixture'; never the holdout")
        fixture.add_argument("slug")
        fixture.add_argument("baseline", help="a run's name, or NAME@VERSION")
        fixture.add_argument("folder", type=Path)
        fixture.add_argument("--corpus", action="store_true", help="also write the snapshot's documents")

    def write(self, project: Project, what: str, options: dict[str, Any]) -> None:
        chosen = {name: options[name] for name in ("index", "name", "snapshot", "reviewer", "limit") if name in options}
        format = options["format"]
        if format == "xlsx" and self.stdout.isatty():
            raise Refused(f"A workbook cannot be shown here. Send it to a file, as in > {what}.xlsx")
        if chosen.get("limit") is not None and chosen["limit"] < 1:
            raise Refused("A sheet needs a limit of at least 1.")
        notes: list[str] = []
        with export(project, what, format, notes=notes, **chosen) as file:
            if format == "xlsx":
                shutil.copyfileobj(file, self.stdout.buffer)
            else:
                text = io.TextIOWrapper(file, "utf-8", newline="")
                self.stream(iter(lambda: text.read(1 << 16), ""))
        self.note(*notes)

    def handle(self, *, what: str, slug: str, **options: Any) -> None:
        project = find_project(slug)
        if what != "fixture":
            self.write(project, what, options)
            return
        # These load NumPy, which no other export needs.
        from evaluation.domain.decisions.fixtures import fixture_files
        from evaluation.portable.fixture import write_folder

        files = fixture_files(find_run(project, options["baseline"]), corpus=options["corpus"])
        write_folder(options["folder"], files)
        self.stdout.write(f"Wrote {', '.join(sorted(files))} to {options['folder']}.")
