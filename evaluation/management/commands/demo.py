import shutil
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.urls import reverse

from evaluation.demo import loading
from workbench.accounts.models import Role
from workbench.command import WorkbenchCommand
from workbench.errors import Refused
from workbench.server import add_server_arguments, serve


class Command(WorkbenchCommand):
    help = "Serve a sample project, from a data folder of its own."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_server_arguments(parser)
        parser.add_argument("--reset", action="store_true", help="forget what was graded in the demo, and start again")

    def execute(self, *args: Any, **options: Any) -> str | None:
        if not settings.DEMO:
            raise Refused("start the demo with 'workbench demo', which keeps it apart from your own data.")
        if options["reset"] and settings.HOME.exists():
            shutil.rmtree(settings.HOME)
        return super().execute(*args, **options)

    def handle(self, *, host: str, port: int, workers: int, **options: Any) -> None:
        self.password = loading.open_accounts(loading.load())
        serve(host=host, port=port, workers=workers, jobs=not options["no_jobs"], announce=self.announce)

    def announce(self, url: str) -> None:
        self.stdout.write(f"The demo is at {url}/\n\nOpen a link to sign in. A lead can do everything, so start there.")
        for role in reversed(Role):
            self.stdout.write(f"  {role.label:<9} {url}{reverse('demo', args=[loading.signer().sign(role.label)])}")
        self.stdout.write(f"\nOr sign in as lead, editor or reviewer, with the password {self.password}")
        self.stdout.write(
            "Its pages and sample grades are model-written. Ctrl-C stops it, and --reset starts it afresh."
        )
        self.stdout.flush()
