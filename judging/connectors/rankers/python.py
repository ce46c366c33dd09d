"""A Python function as a ranker. It runs any code, so only the command line may set it up or call it."""

import inspect
import pkgutil
import sys
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from django import forms

from judging.connectors.rankers import placeholders
from judging.connectors.rankers.base import Answer, Engine, Frozen, Request
from judging.connectors.rankers.fields import TemplateField, name_field
from judging.connectors.rankers.results import answer_of
from judging.formats.records import READER_CONDITIONS, Hit
from workbench.errors import Refused
from workbench.reach import CallFailed


class PythonSettings(forms.Form):
    function = forms.RegexField(
        r"^\w+(\.\w+)*:\w+(\.\w+)*$",
        help_text="As module:function. It is given the query, and any of depth, version, role, locale and filters "
        "that it names.",
        error_messages={"invalid": "Name it as module:function."},
    )
    path = name_field("Folder", "Where the module is, if it is not installed or in the current folder.")
    arguments = TemplateField(required=False, help_text="More keyword arguments, as a JSON object.")


class Python(Engine):
    kind = "python"
    label = "A Python function"
    about = "Calls your own code, from the command line only."
    Settings = PythonSettings
    operator_only = True

    def prepare(self, snapshot: Frozen | None) -> None:
        name, folder = self.settings["function"], str(Path(self.settings["path"]).expanduser().absolute())
        sys.path.insert(0, folder)
        self.resources.callback(sys.path.remove, folder)
        try:
            self.function = pkgutil.resolve_name(name)
            parameters = inspect.signature(self.function).parameters
        except (Exception, SystemExit) as error:
            raise Refused(f"{name} cannot be loaded: {type(error).__name__}: {error}") from None
        takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
        self.wanted = {name for name in ("depth", *READER_CONDITIONS) if takes_any or name in parameters}
        self.required = {name for name, each in parameters.items() if each.default is each.empty}

    def search(self, request: Request) -> Answer:
        values = {name: placeholders.value_of(name, request) for name in self.wanted}
        given = {name: value for name, value in values.items() if value is not None or name in self.required}
        given |= placeholders.filled(self.settings["arguments"], request)
        try:
            found = self.function(request.query, **given)
            if isinstance(found, str | bytes | Mapping | set | frozenset) or not isinstance(found, Iterable):
                raise CallFailed(f"{self.settings['function']} must return a list, not {type(found).__name__}.")
            results = list(islice(found, request.depth))
        except CallFailed:
            raise
        except (Exception, SystemExit) as error:
            passing = isinstance(error, ConnectionError | TimeoutError)
            cause = f"{self.settings['function']} raised {type(error).__name__}: {error}"
            raise CallFailed(cause, passing=passing) from None
        answer = answer_of(map(_row, results))
        answer.notes = placeholders.unused(self.wanted | placeholders.names_in(self.settings["arguments"]), request)
        return answer


def _row(result: Any) -> dict[str, Any]:
    if isinstance(result, Hit):
        result = {name: value for name, value in result._asdict().items() if value}
    if isinstance(result, Mapping):
        return {"id" if name == "doc" else name: value for name, value in result.items()}
    return {"id": result[0] if isinstance(result, tuple | list) and len(result) == 2 else result}  # With its score.
