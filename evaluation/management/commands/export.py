import io
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from judging.domain.exporting import EXPORTS, export
from judging.domain.runs import find_run
from workbench.accounts.projects import find_project
from workbench.command import WorkbenchCommand


class Command(WorkbenchCommand):
    help = "Write judgments, rulings, suggestions or the pack to standard output, or a CI fixture to a folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        kinds = parser.add_subparsers(dest="what", required=True)
        for what in dict.fromkeys(what for what, _ in EXPORTS):
            table = kinds.add_parser(what, help="to standard output")
            table.add_argument("slug")
            formats = " or ".join(format for kind, format in EXPORTS if kind == what)
            table.add_argument("--format", default="csv", help=formats)
        fixture = kinds.add_parser("fixture", help="files to commit, for 'gate --fixture'; never the holdout")
        fixture.add_argument("slug")
        fixture.add_argument("baseline", help="a run's name, or NAME@VERSION")
        fixture.add_argument("folder", type=Path)
        fixture.add_argument("--corpus", action="store_true", help="also write the snapshot's documents")

    def handle(self, *, what: str, slug: str, **options: Any) -> None:
        project = find_project(slug)
        if what != "fixture":
            with io.TextIOWrapper(export(project, what, options["format"]), "utf-8", newline="") as file:
                self.stream(iter(lambda: file.read(1 << 16), ""))
            return
        # These load NumPy, which no other export needs.
        from evaluation.domain.fixtures import fixture_files
        from evaluation.portable.fixture import write_folder

        files = fixture_files(find_run(project, options["baseline"]), corpus=options["corpus"])
        write_folder(options["folder"], files)
        self.stdout.write(f"Wrote {', '.join(sorted(files))} to {options['folder']}.")
