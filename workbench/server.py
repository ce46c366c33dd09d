"""Serving the product with gunicorn."""

import gc
import signal
import socket
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from threading import Thread
from typing import Any

from django.conf import settings
from django.db import connections
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger

from workbench import logs
from workbench.database import limit_waiting
from workbench.errors import Refused
from workbench.jobs.worker import TIME_TO_STOP, Worker, ask_to_stop

GRACE = 20  # Seconds for requests in flight. Kubernetes and compose.yaml allow 30 for the whole stop.


def add_server_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes any free port")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: loopback)")
    parser.add_argument("--workers", type=int, default=2, help="server processes (default: 2)")
    parser.add_argument("--no-jobs", action="store_true", help="leave background jobs to 'workbench worker'")


def stop_when_asked() -> None:
    """Until there is work to finish. As a container's first process, it would otherwise not hear SIGTERM at all."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))


def serve(*, host: str, port: int, workers: int, jobs: bool, announce: Callable[[str], None]) -> None:
    """Serve until stopped. `announce` is given the server's URL once connections are accepted."""
    stop_when_asked()
    logs.start()
    limit_waiting()
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise Refused(f"cannot listen on {host}, port {port}: {error}. Choose another with --port.") from error
    # Gunicorn sets this too, but a connection made while it starts would wait 40 ms for every reply.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    name = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS.append(name)
    announce(settings.PUBLIC_URL or f"http://{name}:{listener.getsockname()[1]}")
    if (database := connections["default"]).vendor == "sqlite":
        # Each thread has a cache of its own, and the system's serves them all nearly as fast.
        database.settings_dict["OPTIONS"]["init_command"] += "; PRAGMA cache_size=-2000"
    connections.close_all()  # A connection must not be shared with the forked workers.
    _Server(
        **({"post_worker_init": _start_watching, "worker_exit": _stop_watching} if jobs else {}),
        when_ready=lambda server: logs.event("server started"),
        on_exit=lambda server: logs.event("server stopped"),
        bind=f"fd://{listener.detach()}",
        workers=max(workers, 1),
        # Threads keep a long upload or a browser's idle connection from blocking a whole process.
        worker_class="gthread",
        threads=4,
        preload_app=True,
        graceful_timeout=GRACE,
        logger_class=_Logger,
        loglevel="warning",
        control_socket_disable=True,
    ).run()


def _start_watching(process: Any) -> None:
    """Each server process watches for jobs, and gunicorn restarts one that dies."""
    process.watching = Thread(target=Worker().watch, args=[lambda: process.alive], daemon=True)
    process.watching.start()


def _stop_watching(server: Any, process: Any) -> None:
    if watching := getattr(process, "watching", None):
        process.alive = False
        ask_to_stop()  # The thread may be waiting on the database.
        watching.join(TIME_TO_STOP + 2)


class _Logger(Logger):
    """Sends gunicorn's own messages to the product's log."""

    def setup(self, cfg: Any) -> None:
        super().setup(cfg)
        self.error_log.handlers.clear()
        self.error_log.propagate = True


class _Server(BaseApplication):
    def __init__(self, **options: Any) -> None:
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        for key, value in self.options.items():
            self.cfg.set(key, value)

    def load(self) -> Any:
        from workbench.wsgi import application

        get_resolver().check()  # Imports the views once, before the workers fork.
        gc.freeze()  # No sweep of theirs need then look at what they share.
        gc.set_threshold(700, 10, 10)  # Python's own, which the command line raised.
        return application
