"""Importing and pooling 100,000 items with their text, and exporting their judgments, by command."""

import json
import subprocess
import sys
from collections.abc import Iterator

from benchmarks import data
from benchmarks.figures import Figure
from benchmarks.label_studio import LabelStudio
from benchmarks.stage import DOCUMENTS, ROOT, SLUG, Site, Stage

TASKS = DOCUMENTS // data.DEPTH
PEER_EXPORT = 305.0  # Seconds: Label Studio 1.23 on PostgreSQL, which is too long to spend on each run.
# A process starts with its parent's peak memory, so a small one stands between this one and the command.
WATCH = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measure(stage: Stage) -> Iterator[Figure]:
    site = stage.site()
    site.python("manage.py", "migrate")
    site.python("manage.py", "project", "create", SLUG, "--reviews", "2")
    files = {
        "corpus": data.corpus(DOCUMENTS, with_pages=False),
        "pack": data.pack(TASKS),
        "run": data.run(TASKS, DOCUMENTS),
    }
    for kind, lines in files.items():
        (site.home / kind).write_text("\n".join(lines))
    steps = {
        kind: _run(site, "import", kind, SLUG, str(site.home / kind), *["--name", "base"] * (kind == "run"))[0]
        for kind in files
    }
    steps["pool"] = _run(site, "pool", SLUG, "base", "--depth", str(data.DEPTH))[0]
    detail = ", ".join(f"{step} {seconds:.1f} s" for step, seconds in steps.items())
    own, peer = sum(steps.values()), _peer_import(stage)
    yield Figure("import and pool, times faster than the peer", peer / own, ">=", 5, f"{detail}; peer {peer:.1f} s")

    site.load("judgments", data.judgments(TASKS // 10, DOCUMENTS, ["ann", "bob"]))
    _, least = _run(site, "export", "judgments", SLUG)
    site.load("judgments", data.judgments(TASKS, DOCUMENTS, ["ann", "bob"]))
    seconds, memory = _run(site, "export", "judgments", SLUG)
    yield Figure("export, times faster than the peer", PEER_EXPORT / seconds, ">=", 50, f"{seconds:.1f} s")
    yield Figure(
        "export's memory, over that for a tenth", memory / least, "<=", 1.5, f"{memory:.0f} MB, {least:.0f} MB"
    )


def _peer_import(stage: Stage) -> float:
    documents = [json.loads(line) for line in data.corpus(DOCUMENTS, with_pages=False)]
    pairs = ((task, documents[at]) for task in range(TASKS) for at in data.results(task, DOCUMENTS))
    peer = LabelStudio(stage)
    peer.start()
    seconds = peer.load({"query": f"query number {n}", "title": doc["title"], "text": doc["text"]} for n, doc in pairs)
    peer.stop()
    return seconds


def _run(site: Site, *arguments: str) -> tuple[float, float]:
    """A command's seconds and peak megabytes."""
    command = [sys.executable, "-c", WATCH, sys.executable, "manage.py", *arguments]
    seconds, peak = map(float, subprocess.check_output(command, env=site.environment, cwd=ROOT).split())
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)
