"""The log of the server and the worker. Settings import this, so it imports no model.

It never holds a secret or a page's text: requests are named by their route, since a path may be a link that signs
someone in, and errors by their kind and place, since a message may quote anything.
"""

import json
import logging
import logging.config
import os
import re
import select
import sys
import time
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from workbench.environment import choice

# Set by `start`, so that the processes which a worker launches log as it does.
STARTED = "_WORKBENCH_LOGGING"
OURS = ("workbench", "judging", "evaluation")
LONGEST_MESSAGE, MOST_FRAMES = 500, 20  # A line of up to 4 kB is written whole, however many processes share a pipe.
PATIENCE_MS = 1000
ADDRESS = re.compile(r"(?:https?://|(?<![\w.])/)\S+")
PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-.\d]*[a-z]")

log = logging.getLogger("workbench")
# What the thread is working on, for every line that it writes meanwhile.
context: ContextVar[dict[str, Any] | None] = ContextVar("context", default=None)


def logging_settings() -> dict[str, Any]:
    """Django's LOGGING. Until `start` is called it suits a command: bare warnings and errors."""
    handler: dict[str, Any] = {"class": "logging.StreamHandler"}
    level = "WARNING"
    if STARTED in os.environ:
        form = choice("WORKBENCH_LOG_FORMAT", "json", "text", default="text" if os.isatty(2) else "json")
        usual = "info" if form == "json" else "warning"
        level = choice("WORKBENCH_LOG_LEVEL", "debug", "info", "warning", "error", default=usual).upper()
        handler = {"()": Lines, "as_json": form == "json", "quoting": level == "DEBUG", "level": level}
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "handlers": {"stderr": handler},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {"django": {"level": "ERROR"}, "workbench": {"level": level}},
    }


def start() -> None:
    """Log as a server or a worker does, from now on."""
    os.environ[STARTED] = "1"
    logging.config.dictConfig(logging_settings())
    logging.captureWarnings(True)


def event(message: str, level: int = logging.INFO, **fields: Any) -> None:
    if log.isEnabledFor(level):  # `log.log` would also search the stack for its caller.
        log.handle(log.makeRecord(log.name, level, "", 0, message, (), None, extra={"fields": fields}))


def ms_since(began: float) -> float:
    return round((time.perf_counter() - began) * 1000, 1)


class Lines(logging.Handler):
    """Writes to standard error. If nothing reads that, it drops lines and counts them, so that grading goes on."""

    def __init__(self, as_json: bool, quoting: bool) -> None:
        super().__init__()
        self.as_json, self.quoting, self.dropped = as_json, quoting, 0
        self.room = select.poll()
        self.room.register(2, select.POLLOUT)

    def emit(self, record: logging.LogRecord) -> None:
        try:
            if not self.room.poll(0 if self.dropped else PATIENCE_MS):
                self.dropped += 1
                return
            line = f"{self.format(record)}\n".encode(errors="replace")
            while line:
                line = line[os.write(2, line) :]
            self.dropped = 0
        except Exception:  # `handleError` would print the record's arguments.
            self.dropped += 1

    def format(self, record: logging.LogRecord) -> str:
        head = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "message": (record.getMessage() if self.quoting else _message(record))[:LONGEST_MESSAGE],
        }
        rest = {"logger": record.name, "pid": record.process, **(context.get() or {}), **getattr(record, "fields", {})}
        if record.exc_info and (error := record.exc_info[1]):
            rest |= _about(error, self.quoting)
        if self.dropped:
            rest["lines_dropped"] = self.dropped
        if self.as_json:
            return json.dumps(head | rest, default=str)
        frames = "".join(f"\n    {frame}" for frame in rest.pop("traceback", ()))
        pairs = (f"{name}={json.dumps(value, default=str)}" for name, value in rest.items() if value is not None)
        return " ".join([*head.values(), *pairs]) + frames


def _message(record: logging.LogRecord) -> str:
    source = record.name.partition(".")[0]
    if source in OURS:
        return ADDRESS.sub("…", record.getMessage()) if record.args else str(record.msg)
    if record.name == "django.security.DisallowedHost":
        return "refused a request for another host: set WORKBENCH_URL to the address that people use"
    if record.name.startswith(("django.request", "django.security")):
        return "the request failed"
    if source == "gunicorn":  # After the colon it quotes what the client sent.
        return ADDRESS.sub("…", re.sub(r"(?s)^(Invalid request from \S+): .*", r"\1", record.getMessage()))
    return ADDRESS.sub("…", PLACEHOLDER.sub("…", str(record.msg)))


def _about(error: BaseException, quoting: bool) -> dict[str, Any]:
    frames = [
        f"{frame.f_globals.get('__name__')}:{line} in {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    about = {"error": type(error).__name__, "traceback": frames[-MOST_FRAMES:]}
    if cause := str(error) if quoting else cause_of(error):
        about["cause"] = cause[:LONGEST_MESSAGE]
    return about


def cause_of(error: BaseException) -> str | None:
    """The error's own words, if it is of a kind that speaks of the machine and not of the data."""
    if isinstance(error, OSError):
        return error.strerror
    databases = filter(None, map(sys.modules.get, ("django.db", "psycopg")))
    if any(isinstance(error, each.OperationalError | each.InterfaceError) for each in databases):
        return str(error).partition("\n")[0]
    return None
