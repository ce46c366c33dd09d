import os
from argparse import ArgumentParser, BooleanOptionalAction
from dataclasses import asdict
from typing import Any

from django import forms

from judging.connectors.chat import ChatSettings
from judging.domain.suggestions import endpoints, suggesting
from workbench.accounts.projects import find_project
from workbench.command import WorkbenchCommand
from workbench.errors import Refused

ACTIONS = {
    "set": "name the endpoint, or change some of its settings",
    "show": "print the settings, the tokens spent and each model's suggestions, as JSON",
    "try": "ask about one item",
    "off": "forget the endpoint and its key",
    "withdraw": "take back a model's suggestions",
}


class Command(WorkbenchCommand):
    help = "Set up, try or turn off the endpoint that suggests grades, or withdraw a model's suggestions."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        each = {name: actions.add_parser(name, help=about) for name, about in ACTIONS.items()}
        for action in each.values():
            action.add_argument("slug")
        each["withdraw"].add_argument("model")
        for name, field in ChatSettings.base_fields.items():
            how: dict[str, Any] = {"action": BooleanOptionalAction} if isinstance(field, forms.BooleanField) else {}
            default = "" if field.initial is None else f" (at first: {field.initial})"
            about = f"{field.label or 'Its name at the endpoint'}{default}"
            each["set"].add_argument(f"--{name.replace('_', '-')}", help=about, **how)
        key = each["set"].add_mutually_exclusive_group()
        key.add_argument("--key-env", metavar="VARIABLE", help="save the key that this environment variable holds")
        key.add_argument("--forget-key", action="store_true")

    def handle(self, *, action: str, slug: str, **options: Any) -> None:
        project = find_project(slug)
        if action == "set":
            changes = {name: options[name] for name in ChatSettings.base_fields if options[name] is not None}
            self.note(*endpoints.configure(project, changes, _key(options), by_command=True))
            url = endpoints.find_endpoint(project).settings["url"]
            self.stdout.write(f"Saved. 'workbench suggest {slug}' sends task and page text to {url}.")
        elif action == "show":
            endpoint = endpoints.endpoint_of(project)
            settings = endpoint and endpoints.described(endpoint)
            self.write_json({"endpoint": settings, "suggestions": suggesting.models_of(project)})
        elif action == "try":
            self.write_json(asdict(endpoints.try_one(project, by_command=True)))
        elif action == "off":
            endpoints.turn_off(project)
            self.stdout.write("Turned off. The suggestions so far stay.")
        else:
            self.stdout.write(suggesting.withdraw(project, options["model"]).summary)


def _key(options: dict[str, Any]) -> str | None:
    if options["key_env"] is None:
        return "" if options["forget_key"] else None
    if not (key := os.environ.get(options["key_env"], "").strip()):
        # Its name is not repeated, in case the key itself was given.
        raise Refused("--key-env takes the name of an environment variable, and that one is not set.")
    return key
