"""A report on ten runs from the database, beside ranx and pytrec_eval on the same numbers in memory."""

import json
import subprocess
from collections.abc import Iterator
from statistics import median

from benchmarks import data
from benchmarks.figures import Figure
from benchmarks.rankings import DOCUMENTS, NAMES, Rankings
from benchmarks.report_timers import QUERIES
from benchmarks.stage import ROOT, SLUG, Site, Stage

RANX_PYTHON = ROOT / ".venv/bench/bin/python"
ROUNDS, TURNS = 3, 5


def fill(site: Site) -> Site:
    rankings = Rankings(QUERIES)
    site.python("manage.py", "migrate")
    site.python("manage.py", "project", "create", SLUG)
    site.load("corpus", (json.dumps({"id": f"d{n}", "text": f"Document {n}"}) for n in range(DOCUMENTS)))
    site.load("pack", data.pack(QUERIES))
    site.load("policy", ['gain = "linear"', "threshold = 1"])
    for at, name in enumerate(NAMES):
        site.load("run", rankings.run_lines(at), "--name", name)
    site.load("judgments", rankings.qrels_lines())
    site.python("manage.py", "report", SLUG, *NAMES)
    return site


def measure(stage: Stage) -> Iterator[Figure]:
    if not RANX_PYTHON.exists():
        raise SystemExit("The report row needs ranx, which 'make bench' installs.")
    site = fill(stage.site())
    site.environment.setdefault("OPENBLAS_NUM_THREADS", "1")  # As the `workbench` command does.
    command = [str(RANX_PYTHON), "-m", "benchmarks.report_timers", "ranx"]
    own, trec, ranx = [], [], []
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:
        assert peer.stdin and peer.stdout
        for _ in range(ROUNDS):
            print(file=peer.stdin, flush=True)
            ranx.append(float(peer.stdout.readline()))
            turns = json.loads(site.python("-m", "benchmarks.report_timers", "product", SLUG, str(TURNS)))
            own += turns["product"]
            trec += turns["pytrec_eval"]
    took = f"{median(own):.2f} s against"
    yield Figure("times as fast as ranx.compare", median(ranx) / median(own), ">=", 50, f"{took} {median(ranx):.1f} s")
    ratio = median(mine / theirs for mine, theirs in zip(own, trec, strict=True))
    yield Figure("time over pytrec_eval's bare measures", ratio, "<", 1, f"{took} {median(trec):.2f} s")
