"""`workbench score` on files beside a pytrec_eval script, each as a whole process."""

from collections.abc import Iterable, Iterator
from statistics import median
from time import perf_counter

from benchmarks.figures import Figure
from benchmarks.rankings import MEASURES, NAMES, Rankings
from benchmarks.stage import Site, Stage

QUERIES, ROUNDS = 10_000, 3
PEER = """
import sys, pytrec_eval
names, qrels, *runs = sys.argv[1:]
evaluator = pytrec_eval.RelevanceEvaluator(pytrec_eval.parse_qrel(open(qrels)), set(names.split()))
for run in runs:
    scores = evaluator.evaluate(pytrec_eval.parse_run(open(run))).values()
    for name in names.split():
        print(sum(each[name] for each in scores) / len(scores))
"""


def measure(stage: Stage) -> Iterator[Figure]:
    site, rankings = stage.site(), Rankings(QUERIES)
    # An install has its bytecode. Here it is kept out of the checkout, and written by the round that is not counted.
    site.environment |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(site.home / "bytecode")}
    files = [_write(site, "qrels", rankings.qrels_lines())]
    files += (_write(site, name, rankings.run_lines(at)) for at, name in enumerate(NAMES))
    own = ["manage.py", "score", *files, "--gain", "linear", "--threshold", "1", "-m", *MEASURES]
    peer = ["-c", PEER, " ".join(names[0] for names in MEASURES.values()), *files]

    means = [float(line.split("\t")[-1]) for line in site.python(*own).splitlines()[1:]]
    for mean, expected in zip(means, site.python(*peer).split(), strict=True):
        assert abs(mean - float(expected)) < 1e-6, f"score gives {mean}, and pytrec_eval {expected}"
    rounds = [(_seconds(site, own), _seconds(site, peer)) for _ in range(ROUNDS)]
    took = "{:.1f} s against {:.1f} s".format(*map(median, zip(*rounds, strict=True)))
    yield Figure("times as fast as pytrec_eval", median(theirs / mine for mine, theirs in rounds), ">=", 2, took)


def _write(site: Site, name: str, lines: Iterable[str]) -> str:
    with (site.home / name).open("w") as file:
        file.writelines(f"{line}\n" for line in lines)
    return str(site.home / name)


def _seconds(site: Site, arguments: list[str]) -> float:
    start = perf_counter()
    site.python(*arguments)
    return perf_counter() - start
