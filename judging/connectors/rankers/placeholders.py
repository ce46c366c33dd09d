"""How a request reaches an engine: `{{query}}` and the like are replaced in parsed values, never in JSON text."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from judging.connectors.rankers.base import Request
from judging.formats.records import READER_CONDITIONS
from workbench.errors import Refused
from workbench.reach import CallFailed

NAMES = ("query", "depth", *READER_CONDITIONS)
PLACEHOLDER = re.compile(r"\{\{\s*([^{}|]*?)\s*(?:\|([^{}]*))?\}\}")

Quoting = Callable[[str], str]


class _Unset(Exception):
    """The task does not set the placeholder that is named."""


def names_in(template: Any) -> set[str]:
    return {found[1] for text in _texts(template) for found in PLACEHOLDER.finditer(text)}


def check(template: Any) -> None:
    for name in sorted(names_in(template)):
        if name not in NAMES and not name.startswith("filters."):
            raise Refused(f"There is no placeholder '{name}'. Choose from {', '.join(NAMES)} and filters.KEY.")


def value_of(name: str, request: Request) -> Any:
    """None if the task does not set it. Filters that are a JSON object are parsed."""
    if name in ("query", "depth"):
        return getattr(request, name)
    condition, _, key = name.partition(".")
    value: Any = request.reader.get(condition) or None
    if condition == "filters" and value and value.startswith("{"):
        with suppress(ValueError):
            value = json.loads(value)
    if key:
        return value.get(key) if isinstance(value, dict) else None
    return value


def unused(names: set[str], request: Request) -> list[str]:
    """Notes on the reader conditions that the task sets and the engine is not told."""
    used = {name.partition(".")[0] for name in names}
    return [f"The ranker's settings do not use the task's {name}." for name in request.reader if name not in used]


def filled(template: Mapping[str, Any], request: Request, languages: Mapping[str, Quoting] = {}) -> dict[str, Any]:
    """The template with the request's values. The keys of `languages` hold expressions, in which values are quoted.

    An unset placeholder takes with it the nearest list item around it, or else its top-level key.
    """
    result = {}
    for key, part in template.items():
        try:
            result[key] = _filled(part, request, languages.get(key))
        except _Unset as unset:
            _leave_out(part, unset)
    return result


def filled_url(template: str, request: Request) -> str:
    """The address with percent-encoded values. An unset placeholder takes its parameter with it."""
    path, _, parameters = template.partition("?")
    try:
        path = _in_text(path, request, _percent_encoded)
    except _Unset as unset:
        raise _needed(unset) from None
    kept = []
    for parameter in filter(None, parameters.split("&")):
        try:
            kept.append(_in_text(parameter, request, _percent_encoded))
        except _Unset as unset:
            _leave_out(parameter, unset)
    return f"{path}?{'&'.join(kept)}" if kept else path


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def double_quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _filled(part: Any, request: Request, quoting: Quoting | None) -> Any:
    if isinstance(part, dict):
        return {key: _filled(each, request, quoting) for key, each in part.items()}
    if isinstance(part, list):
        items = []
        for each in part:
            try:
                item = _filled(each, request, quoting)
            except _Unset as unset:
                _leave_out(each, unset)
                continue
            if item != [] or each == []:  # An emptied group of alternatives would match nothing.
                items.append(item)
        return items
    if not isinstance(part, str):
        return part
    # On its own, `{{filters}}` is an expression that the task wrote in the engine's language.
    if (whole := PLACEHOLDER.fullmatch(part)) and (quoting is None or whole[1] == "filters"):
        return _value(whole, request)
    return _in_text(part, request, quoting or str)


def _in_text(text: str, request: Request, quoting: Quoting) -> str:
    return PLACEHOLDER.sub(lambda found: quoting(as_text(_value(found, request))), text)


def _value(found: re.Match[str], request: Request) -> Any:
    if (value := value_of(found[1], request)) is not None:
        return value
    if found[2] is None:
        raise _Unset(found[1])
    return found[2].strip()


def _leave_out(part: Any, unset: _Unset) -> None:
    if "query" in names_in(part):
        raise _needed(unset) from None


def _needed(unset: _Unset) -> CallFailed:
    example = "{{" + f"{unset}|VALUE" + "}}"
    return CallFailed(f"The task sets no {unset}, and the request cannot do without it. Give a default: {example}.")


def _percent_encoded(text: str) -> str:
    # A path segment of dots would climb the path.
    return quote(text, safe="") if text.strip(".") else "%2E" * len(text)


def _texts(template: Any) -> Iterator[str]:
    if isinstance(template, str):
        yield template
    elif isinstance(template, dict | list):
        for each in template.values() if isinstance(template, dict) else template:
            yield from _texts(each)
