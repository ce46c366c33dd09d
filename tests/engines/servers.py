"""Real search servers from conda-forge, on loopback, for as long as a `with` block lasts."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2

KEY = "tests-only-0123456789abcdef"
START_SECONDS = 180


def installed(name, version):
    """The package's folder. It is in the temporary one, which an unprivileged server can reach."""
    home = Path(os.environ.get("WORKBENCH_TEST_ENGINES") or Path(tempfile.gettempdir(), "workbench-engines"))
    home.mkdir(0o755, parents=True, exist_ok=True)
    assert home.stat().st_uid == os.getuid(), f"{home} belongs to another user: set WORKBENCH_TEST_ENGINES"
    prefix = home / f"{name}-{version}"
    if not (prefix / "bin" / name).exists():
        assert shutil.which("micromamba"), f"micromamba is needed to install {name}"
        command = ["micromamba", "create", "-q", "-y", "-p", prefix, "-c", "conda-forge", f"{name}={version}"]
        subprocess.run(command, check=True)
    return prefix


@contextmanager
def opensearch():
    prefix, port = installed("opensearch", "3.5.0"), _free_port()
    (prefix / "libexec/opensearch/plugins").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        run = Path(name)
        for each in ("data", "logs", "tmp"):
            (run / each).mkdir()
        config = shutil.copytree(prefix / "libexec/opensearch/config", run / "config")
        options = (config / "jvm.options").read_text().replace("logs/", f"{run}/logs/")
        (config / "jvm.options").write_text(options.replace("HeapDumpPath=data", f"HeapDumpPath={run}/data"))
        settings = {
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": _free_port(),
            "discovery.type": "single-node",
            "path.data": run / "data",
            "path.logs": run / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        (config / "opensearch.yml").write_text("".join(f"{key}: {value}\n" for key, value in settings.items()))
        environment = os.environ | {
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"),
            "OPENSEARCH_PATH_CONF": str(config),
            "OPENSEARCH_TMPDIR": str(run / "tmp"),
            "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m",
        }
        identity = {}
        if os.getuid() == 0:  # It refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            identity = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (run, *run.rglob("*")):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        command = [prefix / "bin/opensearch"]
        with _running(command, run, port, "/_cluster/health", env=environment, **identity) as client:
            yield client


@contextmanager
def meilisearch():
    prefix, port = installed("meilisearch", "1.5.1"), _free_port()
    command = [prefix / "bin/meilisearch", "--no-analytics", "--http-addr", f"127.0.0.1:{port}", "--master-key", KEY]
    command += ["--max-indexing-memory", "256Mb", "--max-indexing-threads", "1"]
    with tempfile.TemporaryDirectory() as run, _running(command, Path(run), port, "/health") as client:
        client.headers["Authorization"] = f"Bearer {KEY}"
        yield client


@contextmanager
def _running(command, folder, port, health, **options):
    log = folder / "server.log"
    with log.open("wb") as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output, start_new_session=True, **options)
    try:
        with httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client:
            ends_at = time.monotonic() + START_SECONDS
            while not _answers(client, health):
                assert process.poll() is None and time.monotonic() < ends_at, log.read_text()[-3000:]
                time.sleep(0.2)
            yield client
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _answers(client, path):
    try:
        return client.get(path).is_success
    except httpx2.TransportError:
        return False


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
