"""What a request may hold, checked before any operation sees it."""

import json
import math
from collections.abc import Collection
from typing import Any

from django.http import HttpRequest
from ninja.parser import Parser
from pydantic import BaseModel, ConfigDict

from workbench.api.errors import Problem
from workbench.wording import some

JSON_BYTES = 1_000_000  # Parsed and checked, it takes many times as much memory.
UPLOAD_BYTES = 2_000_000_000
DEEPEST = 32
MULTIPART = "multipart/form-data"


class Body(BaseModel):
    """A JSON body. A misspelt key is refused, and so is `true` for a number."""

    model_config = ConfigDict(extra="forbid", strict=True, str_strip_whitespace=True)


class JsonParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        try:
            value = json.loads(request.body)
        except RecursionError:
            raise _too_deep() from None
        except ValueError as error:
            raise Problem(400, "unreadable", f"The body is not JSON: {error}.") from None
        if not isinstance(value, dict):
            raise Problem(422, "invalid", "The body must be a JSON object.")
        _check_value(value, 1)
        return value


def check_request(request: HttpRequest, *, query: Collection[str], form: Collection[str]) -> None:
    """`query` and `form` are the names that the operation takes. A misspelt `dry_run` must never import for real."""
    length = request.headers.get("Content-Length", "")
    if not length and "Transfer-Encoding" in request.headers:
        raise Problem(411, "length_required", "Send the body with a Content-Length header, not in chunks.")
    if form and request.content_type != MULTIPART:
        raise Problem(415, "wrong_type", f"Send the file as {MULTIPART}, as curl -F file=@FILE does.")
    if not form and request.content_type == MULTIPART:
        raise Problem(415, "wrong_type", "This operation takes JSON, not a form.")
    most, hint = (UPLOAD_BYTES, "") if form else (JSON_BYTES, " Send that much as a file, under /imports.")
    if length.isdecimal() and int(length[:20]) > most:
        raise Problem(413, "too_large", f"The body is larger than the limit of {most // 10**6:,} MB.{hint}")
    _check_names("query parameter", request.GET, query)
    if form:
        _check_names("form field", [*request.POST, *request.FILES], form)
    for values in (request.GET, request.POST) if form else (request.GET,):
        _check_value([each for _, each in values.lists()], 1)


def _check_names(noun: str, given: Collection[str], known: Collection[str]) -> None:
    if unknown := [name for name in given if name not in known]:
        takes = f"It takes {', '.join(known)}." if known else "It takes none."
        raise Problem(422, "invalid", f"This operation has no {noun} {some(unknown)}. {takes}")


def _check_value(value: Any, depth: int) -> None:
    """Refuse what a database cannot store."""
    if isinstance(value, str):
        if "\0" in value or not (value.isascii() or value == value.encode(errors="replace").decode()):
            raise Problem(422, "invalid", "Text cannot hold a NUL or half of a surrogate pair.")
    elif isinstance(value, float) and not math.isfinite(value):
        raise Problem(422, "invalid", "A number must be finite.")
    elif isinstance(value, list | dict):
        if depth > DEEPEST:
            raise _too_deep()
        for each in (*value, *value.values()) if isinstance(value, dict) else value:
            _check_value(each, depth + 1)


def _too_deep() -> Problem:
    return Problem(422, "invalid", f"The JSON is nested deeper than the limit of {DEEPEST} levels.")
