from argparse import ArgumentParser
from typing import Any

from workbench.accounts.models import Project, User
from workbench.accounts.projects import create_project, parse_scale
from workbench.command import WorkbenchCommand


class Command(WorkbenchCommand):
    help = "Create or list projects."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="create a project")
        create.add_argument("slug")
        create.add_argument("--name", default="", help="the name shown on its pages (default: the slug)")
        create.add_argument("--scale", default="0-2", help="the grades, as 0-N (default: 0-2)")
        create.add_argument("--reviews", type=int, default=1, help="independent reviews per item (default: 1)")
        actions.add_parser("list", help="print every project's slug")

    def handle(self, *, action: str, **options: Any) -> None:
        if action == "list":
            self.stream(f"{slug}\n" for slug in Project.objects.order_by("slug").values_list("slug", flat=True))
            return
        top, first = parse_scale(options["scale"]), User.objects.filter(is_superuser=True).first()
        project = create_project(options["slug"], name=options["name"], top=top, reviews=options["reviews"], lead=first)
        led = f", led by {first.username}" if first else ""
        self.note(f"Created project '{project.slug}'{led}. 'workbench user add' gives people a role in it.")
