"""Every error as JSON that names its cause."""

import logging
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.http import Http404, HttpRequest, JsonResponse, UnreadablePostError
from django.http.multipartparser import MultiPartParserError
from ninja.errors import HttpError, ValidationError
from pydantic import BaseModel, Field

from workbench.errors import BadFile, Refused

MOST_FAULTS = 20
NOT_FOUND = "The project has nothing with that ID. The list that it belongs to gives the IDs."


class Fault(BaseModel):
    field: str
    message: str


class Error(BaseModel):
    error: str = Field(description="A word for scripts, such as `invalid`, `refused` or `conflict`.")
    message: str = Field(description="The cause, and what to do.")
    fields: list[Fault] = Field([], description="For `invalid`: the first values at fault.")


class Problem(Exception):
    """An error with a status and a word of its own. Any other `Refused` is a 400."""

    def __init__(self, status: int, word: str, message: object) -> None:
        super().__init__(str(message))
        self.status, self.word = status, word


def reply_to(request: HttpRequest, error: Any) -> JsonResponse:
    if isinstance(error, HttpError) and isinstance(error.__cause__, Problem):
        error = error.__cause__  # Ninja wraps what the parser raises.
    if isinstance(error, ValidationError):
        faults = [_fault(each) for each in error.errors[:MOST_FAULTS]]
        message = " ".join(f"{each['field']}: {each['message']}." for each in faults[:3])
        return JsonResponse({"error": "invalid", "message": message, "fields": faults}, status=422)
    problem = _problem(request, error)
    headers = {"WWW-Authenticate": "Bearer"} if problem.status == 401 else {}
    return JsonResponse({"error": problem.word, "message": str(problem)}, status=problem.status, headers=headers)


def _problem(request: HttpRequest, error: Exception) -> Problem:
    if isinstance(error, Problem):
        return error
    if isinstance(error, Refused):
        return Problem(400, "bad_file" if isinstance(error, BadFile) else "refused", error)
    if isinstance(error, Http404):
        return Problem(404, "not_found", NOT_FOUND)
    if isinstance(error, MultiPartParserError | SuspiciousOperation | UnreadablePostError | HttpError):
        return Problem(400, "unreadable", f"The request cannot be read: {error}")
    logging.getLogger(__name__).error("%s %s failed", request.method, request.path, exc_info=error)
    return Problem(500, "server_error", f"Something went wrong ({type(error).__name__}). The server's log says more.")


def _fault(found: dict[str, Any]) -> dict[str, str]:
    source, *path = found["loc"]
    # In a body, the first step is the name of the operation's own argument.
    field = ".".join(map(str, path[1:] if source == "body" else path)) or source
    return {"field": field[:200], "message": found["msg"].removeprefix("Value error, ").rstrip(".")}
