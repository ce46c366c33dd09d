"""What a request costs the database. Times are for `make bench`."""

from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from benchmarks.clients import keys_in
from judging.domain.reviewing import queue
from tests.judging.scenes import people, scene
from tests.projects import grade, put

pytestmark = pytest.mark.django_db
ROWS_READ = """
    SELECT SUM(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables
    WHERE relname IN ('judging_item', 'judging_judgment')"""


def statements(action):
    with CaptureQueriesContext(connection) as captured:
        result = action()
    return sum("SAVEPOINT" not in query["sql"] for query in captured), result


def by_form(client, reviewer, key):
    return keys_in(client.post(f"/p/{reviewer.project.slug}/judge/", {"item": key, "grade": 1}).text)[0]


def by_exchange(client, reviewer, key):
    form = {"user": reviewer.member.user_id, "save": urlencode({"item": key, "grade": 1, "token": key}), "want": 1}
    return keys_in(client.post(f"/p/{reviewer.project.slug}/judge/exchange/", form).json()["cards"][0])[0]


@pytest.mark.parametrize("save", [by_form, by_exchange])
@pytest.mark.parametrize("tasks", [2, 30])
def test_a_save_and_the_next_card_take_at_most_ten_statements_and_more_only_once_a_batch(client, save, tasks):
    for reviewer in people(scene(tasks, queue.BATCH, reviews=2), "first second"):
        client.force_login(reviewer.member.user, "django.contrib.auth.backends.ModelBackend")
        key, counts = queue.next_items(reviewer, most=1)[0].key, []
        for _ in range(queue.BATCH):
            count, key = statements(lambda: save(client, reviewer, key))  # noqa: B023
            counts.append(count)
        usual, claiming = {"sqlite": (9, 19), "postgresql": (10, 21)}[connection.vendor]
        assert counts == [usual] * (queue.BATCH - 1) + [claiming]


@contextmanager
def counting_work():
    """The instructions that SQLite runs, or the items and judgments that PostgreSQL reads."""
    work = []
    if connection.vendor == "sqlite":
        connection.connection.set_progress_handler(lambda: work.append(1), 1)
        yield work
        connection.connection.set_progress_handler(None, 1)
    else:
        with connection.cursor() as cursor:
            before = cursor.execute(ROWS_READ).fetchone()[0]
            yield work
            work.append(cursor.execute(ROWS_READ).fetchone()[0] - before)


def work_for_a_batch(tasks):
    """For a reviewer who has already judged half of the pool."""
    project = scene(tasks, 50, slug=f"of-{tasks}", reviews=2)
    rows = (f"t{task},d{doc},1,ann" for task in range(tasks // 2) for doc in range(50))
    put(project, "judgments", "\n".join(["task,doc,grade,reviewer", *rows]))
    [ann] = people(project, "ann")
    for item in queue.next_items(ann, most=queue.BATCH):
        grade(ann, item, 1)
    with counting_work() as work:
        for _ in range(queue.BATCH):
            grade(ann, queue.next_items(ann, most=1)[0], 1)
    return int(sum(work))


def test_the_work_of_a_batch_hardly_grows_with_the_pool_or_with_what_was_judged():
    small = work_for_a_batch(80)
    assert 0 < work_for_a_batch(320) < 1.3 * small
