"""Label Studio, the peer for importing and for starting, on the same kind of database as the product."""

import json
import secrets
import socket
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from time import perf_counter, sleep
from typing import Any
from urllib.parse import unquote, urlsplit

import httpx2

from benchmarks.stage import ROOT, Stage
from workbench.bulk import batches

COMMAND = ROOT / ".venv/label-studio/bin/label-studio"
NO_CALLING_OUT = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}
FORM = """<View><Text name="query" value="$query"/><Text name="title" value="$title"/><Text name="text" value="$text"/>
<Choices name="grade" toName="text"><Choice value="0"/><Choice value="1"/><Choice value="2"/></Choices></View>"""
TASKS_AT_ONCE = 25_000


class LabelStudio:
    def __init__(self, stage: Stage) -> None:
        if not COMMAND.exists():
            raise SystemExit("This row needs Label Studio, which 'make bench' installs.")
        self.site, self.token = stage.site(), secrets.token_hex(20)
        self.site.environment |= NO_CALLING_OUT | _database(self.site.database_url)
        self.site.environment["LABEL_STUDIO_BASE_DATA_DIR"] = str(self.site.home)
        self.log = stage.enter_context((self.site.home / "server.log").open("a"))
        self.client = stage.enter_context(httpx2.Client(headers={"Authorization": f"Token {self.token}"}, timeout=900))

    def start(self) -> float:
        """Seconds to its sign-in page. The first start also sets up the database."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        account = ["--username=bench@example.org", f"--password={self.token}", f"--user-token={self.token}"]
        options = ["--no-browser", "--internal-host=127.0.0.1", f"--port={port}", "--enable-legacy-api-token"]
        self.client.base_url, began = httpx2.URL(f"http://127.0.0.1:{port}"), perf_counter()
        self.process = self.site.spawn([str(COMMAND), "start", *account, *options], stdout=self.log, stderr=self.log)
        while self.process.poll() is None:
            with suppress(httpx2.ConnectError):
                self.client.get("/user/login/").raise_for_status()
                return perf_counter() - began
            sleep(0.02)
        raise subprocess.CalledProcessError(self.process.returncode, COMMAND)

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()

    def load(self, tasks: Iterable[dict[str, str]]) -> float:
        """Seconds that it takes to store these tasks in a new project, for two reviews each."""
        project = self._post("/api/projects/", json={"title": "Bench", "label_config": FORM, "maximum_annotations": 2})
        bodies = {json.dumps(batch).encode(): len(batch) for batch in batches(tasks, TASKS_AT_ONCE)}
        began, path = perf_counter(), f"/api/projects/{project['id']}/import"
        for body, size in bodies.items():
            assert self._post(path, content=body, headers={"Content-Type": "application/json"})["task_count"] == size
        return perf_counter() - began

    def _post(self, path: str, **request: Any) -> Any:
        return self.client.post(path, **request).raise_for_status().json()


def _database(url: str) -> dict[str, str]:
    if not url:
        return {"DJANGO_DB": "sqlite"}
    parts = urlsplit(url)
    return {
        "DJANGO_DB": "default",
        "POSTGRE_HOST": parts.hostname or "",
        "POSTGRE_PORT": str(parts.port or 5432),
        "POSTGRE_USER": unquote(parts.username or ""),
        "POSTGRE_PASSWORD": unquote(parts.password or ""),
        "POSTGRE_NAME": parts.path[1:],
    }
