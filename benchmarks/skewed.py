"""`python -m benchmarks.skewed TASKS`: fill an install with a lopsided project. Its grades are random numbers.

At 1,000 tasks it has 100,000 documents and items, 200 runs and 50 reviewers. One task has 500 items, one page is 2 MB,
and one reviewer has made half of the judgments.
"""

import io
import json
import os
import random
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import django

from benchmarks import data
from benchmarks.stage import SLUG

DEEP_RUNS, RUNS, REVIEWERS = 10, 200, 50
WIDE = [f"wide query {n}" for n in range(5)]  # The queries of one task, with other results each.


def corpus(documents: int) -> Iterator[str]:
    sections = "".join(f'<h2 id="s{n}">Section {n}</h2><p>{"Some more words. " * 115}</p>' for n in range(1000))
    yield json.dumps({"id": "long", "title": "A long page", "html": f"<main><h1>A long page</h1>{sections}</main>"})
    yield from data.corpus(documents)


def pack(tasks: int) -> Iterator[str]:
    yield "task,query,acceptance,group,critical,holdout,volume"
    yield from (f"wide,{query},It has many answers.,group 0,yes,,1000" for query in WIDE)
    for n in range(tasks):
        yield f"t{n},query number {n},It is done.,group {int(n**0.4)},{n % 100 == 1},{n % 10 == 7},{1000 // (n + 1)}"


def run(number: int, tasks: int, documents: int) -> Iterator[str]:
    """The deep runs put the same results in other orders. The rest are old tries on a few tasks."""
    chance, queries = random.Random(number), [*(f"query number {n}" for n in range(tasks)), *WIDE]
    yield "query,doc"
    for task, query in enumerate(queries if number < DEEP_RUNS else queries[:20]):
        found = [f"d{each}" for each in data.results(task, documents)]
        found[0] = "long" if query == WIDE[0] else found[0]
        order = sorted(range(len(found)), key=lambda rank: rank + chance.gauss(0, 5))
        yield from (f"{query},{found[rank]}" for rank in order)


def judgments(tasks: int, documents: int) -> Iterator[str]:
    chance = random.Random(3)
    yield "task,doc,grade,reviewer,risk,reason"
    for task in range(tasks):
        for document in data.results(task, documents)[::2]:
            grade, risk = chance.choices(range(3), [6, 2, 2])[0], chance.random() < 0.002
            yield f"t{task},d{document},{grade},lead,{risk},{'It could do harm.' * risk}"
            other = grade if chance.random() < 0.85 else chance.randrange(3)
            yield f"t{task},d{document},{other},reviewer-{chance.randrange(1, REVIEWERS)},,"


def log(tasks: int) -> Iterator[str]:
    chance = random.Random(4)
    yield "date,query,results,clicked"
    for n in range(tasks * 200):
        query = f"query number {int((tasks * 20) ** chance.random())}"
        yield f"2026-{1 + n % 3:02}-{1 + n % 28:02},{query},{chance.randrange(20)},{chance.random() < 0.4}"


def fill(tasks: int) -> None:
    from evaluation.domain import comparing, holdout
    from evaluation.domain.decisions import deciding
    from evaluation.domain.forecasts import planning
    from judging.domain.imports.importing import import_file
    from judging.domain.reviewing.pooling import open_pool
    from workbench.accounts.members import add_member
    from workbench.accounts.models import Role
    from workbench.accounts.projects import create_project

    project, documents = create_project(SLUG, reviews=2), min(tasks * data.DEPTH, 100_000)
    add_member(project, "lead", Role.LEAD, os.urandom(12).hex())

    def put(kind: str, lines: Iterable[str], **options: Any) -> None:
        import_file(project, kind, kind, io.BytesIO("\n".join(chain(lines, [""])).encode()), options=options)

    put("corpus", corpus(documents))
    put("pack", pack(tasks))
    for number in reversed(range(RUNS)):
        put("run", run(number, tasks, documents), name=f"run-{number}")
    baseline, *candidates = project.runs.order_by("-id")[:DEEP_RUNS]
    open_pool(project, [baseline, *candidates], data.DEPTH)
    put("judgments", judgments(tasks, documents))
    put("log", log(tasks))
    intent = deciding.Intent("hold", "lead", "It is a benchmark.", override=True)
    holdout.reveal(signed := comparing.begin(project, baseline, candidates[1]), "lead")
    deciding.sign(signed, intent)
    comparing.begin(project, baseline, candidates[0])
    planning.plan(project)


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "workbench.settings"
    django.setup()
    fill(int(sys.argv[1]))
