"""`python -m benchmarks.report_timers ranx|product ...`: the timed halves of the `report` row.

Each imports its tools late, since ranx is in an environment of its own.
"""

import gc
import json
import os
import sys
import tempfile
import warnings
from collections.abc import Callable
from statistics import fmean
from time import perf_counter
from typing import Any

from benchmarks.rankings import MEASURES, NAMES, RUNS, Rankings

QUERIES = 1000


def seconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def time_ranx() -> None:
    """Time one comparison for each line of standard input, after a small one that compiles its functions."""
    warnings.simplefilter("ignore")
    import ranx

    def comparison(rankings: Rankings) -> Callable[[], object]:
        qrels = ranx.Qrels(rankings.qrels())
        runs = [ranx.Run(rankings.run(at), name=name) for at, name in enumerate(NAMES)]
        return lambda: ranx.compare(qrels, runs, [names[1] for names in MEASURES.values()], stat_test="fisher")

    comparison(Rankings(20))()
    rankings = Rankings(QUERIES)
    for _ in sys.stdin:
        print(seconds(comparison(rankings)), flush=True)


def time_product(slug: str, turns: str) -> None:
    """The product and pytrec_eval take turns, once it is clear that they give the same means."""
    os.environ.update(DJANGO_SETTINGS_MODULE="workbench.settings")
    import django
    import pytrec_eval

    django.setup()
    from evaluation.domain.overviews import candidates
    from judging.domain.results.runs import find_run
    from workbench.accounts.projects import find_project

    rankings = Rankings(QUERIES)
    qrels, runs = rankings.qrels(), [rankings.run(at) for at in range(RUNS)]

    def product() -> Any:
        project = find_project(slug)
        baseline, *others = (find_run(project, name) for name in NAMES)
        return candidates.overview(candidates.begin_all(project, baseline, others), list(MEASURES))

    def peer() -> Any:
        evaluator = pytrec_eval.RelevanceEvaluator(qrels, {names[0] for names in MEASURES.values()})
        return [evaluator.evaluate(run) for run in runs]

    for row, expected in zip(product()["candidates"], peer()[1:], strict=True):
        for name, (theirs, _) in MEASURES.items():
            mean = fmean(query[theirs] for query in expected.values())
            assert abs(row["measures"][name]["candidate"] - mean) < 1e-6, f"{row['name']} differs in {name}"
    gc.freeze()  # Or both would pay for sweeps of the peer's input.
    own, peers = zip(*((seconds(product), seconds(peer)) for _ in range(int(turns))), strict=True)
    print(json.dumps({"product": own, "pytrec_eval": peers}))


if __name__ == "__main__":
    if sys.argv[1] == "ranx":
        with tempfile.TemporaryDirectory() as os.environ["IR_DATASETS_HOME"]:  # Importing ranx makes this folder.
            time_ranx()
    else:
        time_product(*sys.argv[2:])
