"""A whole team against the real server, which is killed under them."""

import json
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from http.client import HTTPException

import psycopg

from benchmarks.clients import Client

TASKS, DOCS, REVIEWS, TEAM = 24, 6, 2, 20
OVER_CLAIMED = """
    SELECT item.id FROM judging_item item
    WHERE item.needed < (SELECT COUNT(*) FROM judging_claim WHERE item_id = item.id AND expires_at > '{now}')
                      + (SELECT COUNT(*) FROM judging_judgment WHERE item_id = item.id)"""
STORED = """
    SELECT token, item."key", grade_given, name FROM
    (SELECT token, item_id, reviewer_id, grade AS grade_given FROM judging_judgment) judgment
    JOIN judging_item item ON item.id = item_id JOIN judging_reviewer reviewer ON reviewer.id = reviewer_id"""


def sql(install, statement):
    """Ask the database itself, past the product."""
    if install.database_url:
        connection = psycopg.connect(install.database_url, autocommit=True, options="-c TimeZone=UTC")
    else:
        connection = sqlite3.connect(install.home / "workbench.sqlite3", timeout=60, isolation_level=None)
    with closing(connection):
        cursor = connection.execute(statement.format(now=f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}"))
        return cursor.fetchall() if cursor.description else []


def set_up(install, names):
    """The session cookies of a new project's reviewers."""
    script = (
        "import json; from benchmarks.inside import sessions; from tests.judging.scenes import scene;"
        f"scene({TASKS}, {DOCS}, slug='team', reviews={REVIEWS}); print(json.dumps(sessions('team', *{names})))"
    )
    if not install.database_url:
        install.run("migrate")
    return json.loads(install.run("shell", "--no-imports", "--command", script).stdout)


class Team:
    """Each reviewer keeps an outbox and a few cards in hand, as the page's script does."""

    def __init__(self, server):
        self.server, self.is_up = server, threading.Event()
        self.acknowledged, self.interruptions = set(), []
        self.is_up.set()

    def work(self, name, client):
        hand, outbox, sent = [], [], []
        with client:
            client.connect(self.server.url)
            while True:
                try:
                    # An answer that did arrive goes again too, as if its acknowledgement had been lost.
                    hand += client.exchange(sent[-1:] + outbox, hand + [each["item"] for each in outbox], 3 - len(hand))
                except (OSError, HTTPException):
                    self.interruptions.append(name)
                    assert self.interruptions.count(name) == 1 and self.is_up.wait(120)
                    client.http.close()
                    client.connect(self.server.url)
                    continue
                self.acknowledged.update((each["token"], each["item"], each["grade"], name) for each in outbox)
                if not hand and not outbox:
                    return
                sent += outbox
                outbox = [{"item": key, "grade": len(sent) % 3, "token": f"{name}-{key}"} for key in hand[:1]]
                del hand[:1]


def test_killing_the_server_under_twenty_reviewers_loses_doubles_and_over_assigns_nothing(any_install):
    install, names = any_install, [f"r{n}" for n in range(TEAM + 1)]
    sessions = set_up(install, names)
    team = Team(install.serve())
    *clients, leaver = (Client(team.server.url, "team", session) for session in sessions)
    for client in (leaver, *clients):
        with client:
            client.open()

    with ThreadPoolExecutor(TEAM) as threads:
        working = [threads.submit(team.work, *each) for each in zip(names, clients, strict=False)]

        def watch_until(enough):
            while not enough() and not all(each.done() for each in working):
                assert sql(install, OVER_CLAIMED) == []
                time.sleep(0.05)

        watch_until(lambda: len(team.acknowledged) > TASKS * DOCS * REVIEWS // 3)
        team.is_up.clear()
        team.server.kill()
        try:
            assert set(team.acknowledged) <= set(sql(install, STORED))
            team.server = install.serve()
        finally:
            team.is_up.set()
        watch_until(lambda: False)
        for each in working:
            each.result()
    assert team.interruptions

    # All that is left is one review of each item in the batch that the leaver took.
    assert len(team.acknowledged) == TASKS * DOCS * REVIEWS - DOCS
    sql(install, "UPDATE judging_claim SET expires_at = '{now}'")
    for name, client in zip(names, clients, strict=False):
        team.work(name, client)
    assert sorted(sql(install, STORED)) == sorted(team.acknowledged)
    reviews = sql(install, "SELECT COUNT(DISTINCT reviewer_id), COUNT(*) FROM judging_judgment GROUP BY item_id")
    assert reviews == [(REVIEWS, REVIEWS)] * TASKS * DOCS
    in_force = "SELECT MIN(grade) FROM judging_judgment WHERE item_id = item.id"
    assert sql(install, f"SELECT id FROM judging_item item WHERE wanted > 0 OR grade <> ({in_force})") == []
