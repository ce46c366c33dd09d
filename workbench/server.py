"""Serving the product with gunicorn."""

import socket
from argparse import ArgumentParser
from collections.abc import Callable
from threading import Thread
from typing import Any

from django.conf import settings
from django.db import connections
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from workbench.errors import Refused
from workbench.jobs.worker import Worker


def add_server_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes any free port")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: loopback)")
    parser.add_argument("--workers", type=int, default=2, help="server processes (default: 2)")
    parser.add_argument("--no-jobs", action="store_true", help="leave background jobs to 'workbench worker'")


def serve(*, host: str, port: int, workers: int, jobs: bool, announce: Callable[[str], None]) -> None:
    """Serve until stopped. `announce` is given the server's URL once connections are accepted."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise Refused(f"cannot listen on {host}, port {port}: {error}. Choose another with --port.") from error
    name = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS.append(name)
    announce(settings.PUBLIC_URL or f"http://{name}:{listener.getsockname()[1]}")
    if (database := connections["default"]).vendor == "sqlite":
        # Each thread has a cache of its own, and the system's serves them all nearly as fast.
        database.settings_dict["OPTIONS"]["init_command"] += "; PRAGMA cache_size=-2000"
    connections.close_all()  # A connection must not be shared with the forked workers.
    watcher = Worker()  # Each server process gets its own copy, and gunicorn restarts one that dies.
    hooks = {
        "post_worker_init": lambda worker: Thread(target=watcher.watch, daemon=True).start(),
        "worker_exit": lambda server, worker: watcher.stop(),
    }
    _Server(
        **(hooks if jobs else {}),
        bind=f"fd://{listener.detach()}",
        workers=max(workers, 1),
        # Threads keep a long upload or a browser's idle connection from blocking a whole process.
        worker_class="gthread",
        threads=4,
        preload_app=True,
        graceful_timeout=10,
        loglevel="warning",
        control_socket_disable=True,
    ).run()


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
        return application
