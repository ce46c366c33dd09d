"""Small projects to judge in: tasks t0, t1, ... that each return the documents d0, d1, ..."""

import json

from django.utils import timezone

from judging.domain.reviewing import disputes, queue
from judging.domain.reviewing.pooling import set_open
from judging.models import Claim, State
from tests.projects import item_of, person, pool, put
from workbench.accounts.projects import create_project


def corpus(docs, **texts):
    rows = ({"id": f"d{n}", "title": f"Page {n}", "text": texts.get(f"d{n}", f"Text number {n}.")} for n in range(docs))
    return "\n".join(map(json.dumps, rows))


def pack(tasks, **columns):
    """Each column is given as a list with a cell for every task."""
    rows = [["task", "query", "acceptance", *columns]]
    rows += [
        [f"t{n}", f"query {n}", f"Need {n} is met.", *(each[n] for each in columns.values())] for n in range(tasks)
    ]
    return "\n".join(map(",".join, rows))


def run(tasks, docs, snippet=""):
    rows = (f"query {t},{d + 1},d{d},{snippet.format(d)}" for t in range(tasks) for d in range(docs))
    return "\n".join(["query,rank,doc,snippet", *rows])


def scene(tasks=1, docs=1, *, slug="scene", reviews=1, top=2, snippet="", **columns):
    """The snapshot also holds one document that no run returns."""
    project = create_project(slug, reviews=reviews, top=top)
    put(project, "corpus", corpus(docs + 1))
    put(project, "pack", pack(tasks, **columns))
    put(project, "run", run(tasks, docs, snippet), name="base")
    pool(project, "base", depth=docs)
    return project


def new_snapshot(project, tasks=1, docs=1, **texts):
    """Freeze the corpus again with these texts changed, and move the judging to it."""
    for each in project.pools.all():
        set_open(each, False)
    put(project, "corpus", corpus(docs + 1, **texts))
    put(project, "run", run(tasks, docs), name="base", snapshot="latest")
    pool(project, "base", depth=docs)


def people(project, names):
    return [person(project, name) for name in names.split()]


def first(project):
    return item_of(project, "t0", "d0")


def offered(reviewer, most=1000):
    """Claim what the queue offers, and name it as task/document."""
    return [f"{item.task.case_id}/{item.destination}" for item in queue.next_items(reviewer, most=most)]


def standing(item):
    item.refresh_from_db()
    return State(item.state).label, item.grade


def seen(*items):
    for item in items:
        item.refresh_from_db()
    return {item.key: item.ruling_count for item in items}


def rule(editor, item, grade=None, **details):
    disputes.rule(editor, seen(item), grade=grade, **{"reason": "Read it closely."} | details)
    item.refresh_from_db()
    return item


def let_leases_end():
    Claim.objects.update(expires_at=timezone.now())
