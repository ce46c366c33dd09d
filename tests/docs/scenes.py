"""What each page's examples take for granted. The grades are model-written."""

import gzip
import json
import shutil
from datetime import timedelta
from pathlib import Path

from evaluation.domain import experiments
from tests.data import CASES
from tests.evidence.scenes import AROUND, DAY
from tests.experiments.test_experiments import DESIGN, data, rows
from tests.logs.test_ubi import event, query
from tests.mocks import Response
from tests.projects import load_case, pool, put
from tests.snapshots.test_sites import listing
from tests.suggesting.scenes import completion

CASE = CASES / "better-average"
PAGE = "<html><title>Keys</title><nav>Menu</nav><article>Revoke the key.</article></html>"
SEARCHES = "date,query,results\n" + "".join(f"{DAY + timedelta(day)},install cli,3\n" * 9 for day in AROUND)
TOPICS = "query,searches\n" + "".join(f"topic {number},{1000 // number}\n" for number in range(1, 81))
MY_SITE = """
from types import SimpleNamespace as Thing
index = Thing(find=lambda query, version: [Thing(slug="revoke", title="Respond to a leak")])
"""


def set_scene(page, mock):
    """Fill the current folder, the database and the server that stands in for example.org."""
    if page == "leading.md":
        shutil.copytree(CASE, "tests/cases/better-average")
        return
    shutil.copytree(CASE, ".", dirs_exist_ok=True)
    project = load_case(CASE.name, slug="docs", judged=True)
    if page in SCENES:
        SCENES[page](project, mock)


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())


def trec_files(project, mock):
    write("qrels.txt", "q 0 a 2\nq 0 b 0\nq 0 c 1\n")
    write("old.run", "q Q0 b 1 2 old\nq Q0 a 2 1 old\n")
    for name in ("new.run", "new.run.gz"):
        write(name, "q Q0 a 1 2 new\nq Q0 c 2 1 new\n")


def site(project, mock):
    write("site/keys.html", PAGE)
    replies = {
        "/sitemap.xml": listing(f"{mock.url}/keys"),
        "/keys": Response(PAGE, headers={"Content-Type": "text/html"}),
    }
    mock.reply = lambda received: replies.get(received.path, Response(status=404))


def more_runs(project, mock):
    put(project, "run", CASE / "new.csv", name="title-boost")
    put(project, "corpus", (CASE / "corpus.jsonl").read_text().replace("audit log", "history"), name="april")
    put(project, "run", CASE / "new.csv", name="april", snapshot="april")


def logs(project, mock):
    write("searches.csv.gz", SEARCHES)
    write("suche.csv", "Suchbegriff,count\nschlüssel,4\n")
    write("ubi_queries.ndjson", json.dumps(query("1", hits="ab")) + "\n")
    write("ubi_events.ndjson", json.dumps(event("1", "b", 2)) + "\n")


def evidence(project, mock):
    logs(project, mock)
    experiments.record(project, by="lee", **DESIGN)
    write("units.csv", data(rows()).decode())


def model(project, mock):
    topics = [f"topic {number}" for number in range(8)]  # The case alone is too small to draw a sample from.
    put(project, "pack", "\n".join(topics))
    for name, doc in (("old", "keys"), ("new", "tax")):
        more = "".join(f"{topic},1,{doc}\n" for topic in topics)
        put(project, "run", (CASE / f"{name}.csv").read_text() + more, name=name)
    pool(project, "old", "new")
    mock.reply = completion('{"reason": "It is near the subject.", "grade": 1}')


SCENES = {
    "evidence.md": evidence,
    "forecast.md": trec_files,
    "logs.md": logs,
    "measures.md": trec_files,
    "models.md": model,
    "other-tools.md": lambda project, mock: put(project, "judgments", "task,doc,grade,to_judge\nleak,tax,,yes\n"),
    "packs.md": lambda project, mock: put(project, "log", TOPICS),
    "rankers.md": lambda project, mock: write("my_site.py", MY_SITE),
    "reports.md": more_runs,
    "snapshots.md": site,
}
