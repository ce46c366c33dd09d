"""The log's line for each request."""

import logging
import os
import re
import time
from collections.abc import Callable

from django.http import HttpRequest
from django.http.response import HttpResponseBase

from workbench.logs import context, event, ms_since

REQUEST_ID = re.compile(r"[\w.=-]{8,64}", re.ASCII)


class RequestLog:
    """The first middleware: a line for each request, and an ID that ties it to its reply and to any error."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        began, given = time.perf_counter(), request.META.get("HTTP_X_REQUEST_ID", "")
        request_id = given if REQUEST_ID.fullmatch(given) else os.urandom(8).hex()
        earlier = context.set({"request_id": request_id})
        try:
            response = self.get_response(request)
            response["X-Request-ID"] = request_id
            status, route = response.status_code, _route(request)
            is_routine = status < 400 and route in ("/healthz", "/static/")
            event(
                "request",
                logging.ERROR if status >= 500 else logging.DEBUG if is_routine else logging.INFO,
                method=(request.method or "")[:20],
                route=route,
                status=status,
                duration_ms=ms_since(began),
                user=_user(request),
            )
            return response
        finally:
            context.reset(earlier)


def _route(request: HttpRequest) -> str | None:
    if route := getattr(request, "route", None):  # From a view that does its own routing.
        return route
    if match := request.resolver_match:
        return "/" + match.route.partition("(?P")[0]
    return "/static/" if request.path_info.startswith("/static/") else None


def _user(request: HttpRequest) -> str | None:
    """Only if the request has looked the account up, so that the log costs no query."""
    user = getattr(request, "user", None)
    return getattr(getattr(user, "_wrapped", user), "username", None) or None
