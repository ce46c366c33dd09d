import sys
from argparse import ArgumentParser
from typing import Any

from workbench.accounts.members import add_member
from workbench.accounts.models import Role
from workbench.accounts.projects import find_project
from workbench.command import WorkbenchCommand


class Command(WorkbenchCommand):
    help = "Give a person a role in a project."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_subparsers(dest="action", required=True).add_parser(
            "add", help="give an account a role, creating the account if it is new"
        )
        add.add_argument("name")
        add.add_argument("--project", required=True, metavar="SLUG")
        add.add_argument("--role", required=True, type=str.lower, choices=Role.labels)
        add.add_argument("--password-stdin", action="store_true", help="set the password from standard input")

    def handle(self, *, name: str, project: str, role: str, password_stdin: bool, **options: Any) -> None:
        password = sys.stdin.readline().rstrip("\r\n") if password_stdin else None
        member = add_member(find_project(project), name, Role[role.upper()], password)
        self.note(f"'{member.user.username}' is {role} in '{project}'.")
