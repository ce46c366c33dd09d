"""The manual as data, and the argument parsers that it is compared with."""

import re
from argparse import _SubParsersAction
from functools import cache
from pathlib import Path

from django.core.management import get_commands, load_command_class

ROOT = Path(__file__).parents[2]
PAGES = {
    page.name: page.read_text() for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
}
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)


def blocks(page):
    """The language and the text of each fenced block."""
    return FENCED.findall(PAGES[page])


def prose(page):
    return FENCED.sub("", PAGES[page])


def spans(text):
    """The inline code."""
    return [" ".join(each.replace(r"\|", "|").split()) for each in re.findall(r"`([^`]+)`", text)]


def rows(page, heading):
    """The cells of each row, in the tables whose first line starts with `heading`."""
    tables = [each.strip() for each in prose(page).split("\n\n") if each.startswith(heading)]
    return [re.split(r"(?<!\\)\|", line)[1:-1] for table in tables for line in table.splitlines()[2:]]


@cache
def parser(name, *, fixture=False):
    command = load_command_class(get_commands()[name], name)
    command.offline = fixture  # `gate` has a parser for each of its two forms.
    return command.create_parser("workbench", name)


def subcommands(parser):
    return next((action.choices for action in parser._actions if isinstance(action, _SubParsersAction)), {})


def parse(words):
    """Raises `CommandError` unless the command would take these arguments."""
    parser(words[0], fixture="--fixture" in words).parse_args(words[1:])
