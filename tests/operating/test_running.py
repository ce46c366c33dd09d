"""A real server and worker: their log, their health check, a stop, and a database that goes away."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import httpx2
import psycopg
import pytest

from tests.capturing.shop import Shop
from tests.capturing.test_jobs import until
from tests.judging.test_lossless import sql

ON_POSTGRESQL = pytest.mark.parametrize("any_install", ["postgresql"], indirect=True)
OTHERS = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
START_A_CAPTURE = """
import sys
from judging.domain.captures import capturing
from tests.judging.scenes import scene
from tests.projects import put
from workbench.jobs import running
project = scene(3, 1)
put(project, "ranker", sys.stdin.read())
arguments = capturing.plan(project, [capturing.Wanted(project.rankers.get().pk, "shop")])
running.start(project, capturing.capture, arguments, title="Capture")"""


@pytest.mark.usefixtures("ready_install")
def test_sigterm_finishes_a_request_and_hands_a_job_back_for_a_worker(install, tmp_path):
    install.environment["WORKBENCH_ALLOW_PRIVATE"] = "127.0.0.1"
    with Shop() as shop:
        shop.products, may_answer = {"d0": "query"}, threading.Event()
        shop.reply = lambda received: may_answer.wait(60) and shop.answer(received)
        install.run("migrate")
        install.run("shell", "--no-imports", "--command", START_A_CAPTURE, stdin=shop.file(at_once=1, per_second=2))
        server = install.serve("serve", 0, "--workers", "1", log=tmp_path / "server")
        until(lambda: shop.received)

        slow, body = HTTPConnection("127.0.0.1", server.port), f"csrfmiddlewaretoken={'a' * 32}".encode()
        headers = {"Content-Type": "application/x-www-form-urlencoded", "Cookie": f"csrftoken={'a' * 32}"}
        slow.request("POST", "/accounts/login/", body[:5], headers | {"Content-Length": len(body)})
        assert httpx2.get(f"{server.url}/accounts/join/s3cret/?q=s3cret", trust_env=False).status_code < 500
        server.process.terminate()
        may_answer.set()
        until(lambda: server.log("job ended"))
        slow.send(body[5:])
        assert slow.getresponse().status == 200
        slow.close()
        assert server.process.wait(60) == 0
        assert sql(install, "SELECT state, interruptions FROM jobs_job") == [("waiting", 0)]
        assert [line["route"] for line in server.log("request")] == ["/accounts/join/<slug:token>/", "/accounts/login/"]
        assert "s3cret" not in server.log_file.read_text()

        worker = install.work("--heartbeat", tmp_path / "heartbeat", log=tmp_path / "worker")
        until(lambda: worker.log("job ended"))
        assert worker.stop() == 0 and (tmp_path / "heartbeat").exists()
    assert [(line["message"], line.get("state")) for line in worker.log()] == [
        ("worker started", None),
        ("job started", None),
        ("job ended", "done"),
        ("worker stopped", None),
    ]


@ON_POSTGRESQL
def test_a_lost_connection_costs_only_the_request_that_was_using_it(any_install, tmp_path):
    install, name = any_install, any_install.database_url.rpartition("/")[2]
    server = install.serve("serve", 0, "--workers", "1", "--no-jobs", log=tmp_path / "log")

    def get(path, **headers):
        return httpx2.get(server.url + path, headers=headers, trust_env=False, timeout=60)

    def call():
        return get("/api/v1/projects", Authorization="Bearer unknown")

    for _ in range(3):  # Ended while idle, it is replaced unnoticed.
        assert (call().status_code, get("/healthz", Host="10.1.2.3:8000").text) == (401, "ok\n")
        sql(install, f"SELECT pg_terminate_backend(pid, 5000) {OTHERS}")

    with ThreadPoolExecutor() as threads, psycopg.connect(install.database_url) as blocker:
        blocker.execute("LOCK django_session")
        reply = threads.submit(get, "/", Cookie=f"sessionid={'a' * 32}")
        until(lambda: sql(install, f"SELECT pg_terminate_backend(pid) {OTHERS} AND wait_event_type = 'Lock'"))
        assert reply.result().status_code == 503 and "Back in a moment" in reply.result().text

    with psycopg.connect(os.environ["WORKBENCH_TEST_POSTGRES"], autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        admin.execute("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s", [name])
        assert (get("/healthz").status_code, call().status_code, call().json()["error"]) == (503, 503, "unavailable")
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    assert (get("/healthz").status_code, call().status_code) == (200, 401)
    assert {line["status"] for line in server.log("request")} == {401, 503}
