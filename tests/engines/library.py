"""A made-up corpus with a grade for every document and query, and a project that holds it."""

import csv
import json
import random
import sqlite3
from contextlib import closing

WORDS = ["backup", "restore", "index", "vacuum", "replica", "trigger", "cursor", "schema", "lock", "role"]
QUERIES = {f"t{number}": query for number, query in enumerate([*WORDS, "backup lock", 'role "schema" & {{depth}}'])}
_random = random.Random(5)
DOCUMENTS = [
    {
        "id": f"{number:03}",
        "title": " ".join(_random.sample(WORDS, 2)),
        "text": " ".join(_random.choices(WORDS, k=_random.randint(3, 20))),
        "version": "12"[number % 2],
    }
    for number in range(60)
]
GRADES = {task: {each["id"]: _random.choice([0, 0, 0, 1, 2]) for each in DOCUMENTS} for task in QUERIES}
_STORED_HITS = """
    SELECT query, hits FROM judging_rawhits
    JOIN judging_rankedlist AS list ON list.id = ranked_list_id JOIN judging_run AS run ON run.id = run_id
    WHERE run.name = ?
"""


def set_up(install, folder, *, with_corpus=True):
    install.run("project", "create", "docs")
    if with_corpus:
        (folder / "corpus.jsonl").write_text("".join(json.dumps(each) + "\n" for each in DOCUMENTS))
        install.run("import", "corpus", "docs", folder / "corpus.jsonl")
    with (folder / "pack.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("task", "query"), *QUERIES.items()])
    install.run("import", "pack", "docs", folder / "pack.csv")


def capture(install, folder, name, settings, *options):
    """Each task's IDs, from a run captured with those lines of a ranker file."""
    (folder / "ranker.toml").write_text(f'name = "{name}"\ndepth = 10\nper_second = 100\n{settings}')
    install.run("import", "ranker", "docs", folder / "ranker.toml")
    install.run("capture", "docs", name, "--name", name, *options)
    with closing(sqlite3.connect(install.home / "workbench.sqlite3")) as database:
        stored = dict(database.execute(_STORED_HITS, [name]))
    return {task: [hit[0] for hit in json.loads(stored[query])] for task, query in QUERIES.items()}


def url_of(client):
    return str(client.base_url).rstrip("/")
