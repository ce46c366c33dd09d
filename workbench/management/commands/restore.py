import shutil
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from workbench.backups.layout import contents_of
from workbench.backups.loading import restore_backup
from workbench.bar import terminal_bar
from workbench.command import WorkbenchCommand
from workbench.database import create_file
from workbench.errors import naming


class Command(WorkbenchCommand):
    help = "Load a backup into an empty database, of either kind."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="- reads standard input")

    def needs_database(self, options: dict[str, Any]) -> bool:
        return False  # It migrates the database itself.

    def handle(self, *, file: str, **options: Any) -> None:
        with TemporaryFile() if file == "-" else Path(file).open("rb") as stream, terminal_bar() as report:
            if file == "-":
                shutil.copyfileobj(sys.stdin.buffer, stream)
            create_file()
            with naming(file):
                manifest = restore_backup(stream, report)
        self.stdout.write(
            f"Restored {contents_of(manifest)}, as of {manifest['created_at'][:16].replace('T', ' ')} UTC."
        )
