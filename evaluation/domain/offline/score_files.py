"""Score run files against a file of grades, with no database."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from evaluation.domain.offline.qrels import Grades, opened
from evaluation.scoring.arrays import Floats
from evaluation.scoring.measures import GAINS, Measure, Scorer
from evaluation.scoring.rules import default_threshold
from workbench.errors import Refused

FILES_AT_ONCE = 2  # one file is read and scored while Polars parses another; more would only cost memory


def score_files(
    qrels: str | Path,
    runs: Sequence[str | Path],
    measures: Sequence[str],
    *,
    gain: str = "exp",
    threshold: int | None = None,
    per_query: bool = False,
    note: Callable[[str], None],
) -> Iterator[str]:
    """The lines of `workbench score`, each with its line end. Every file is read and scored before this returns."""
    parsed = [Measure.parse(name) for name in measures]
    if not parsed or not runs:
        raise Refused("Name at least one run and one measure, such as nDCG@10.")
    if gain not in GAINS:
        raise Refused(f"The gain must be exp or linear, not {gain!r}.")
    if threshold is not None and threshold < 1:
        raise Refused(f"The threshold must be 1 or more, not {threshold}.")
    with opened(qrels, note) as source:
        grades = Grades(source)
    threshold = threshold or default_threshold(grades.items.top)
    note(
        f"Gain is {'exp (2^grade - 1)' if gain == 'exp' else 'linear'} and the threshold is {threshold}. "
        f"Unjudged results count as 0, and `all` is the mean over the {len(grades.queries):,} queries in {qrels}."
    )
    if not (grades.items.grade >= threshold).any():
        note(f"No grade in {qrels} reaches the threshold, so no result is acceptable.")
    scorer = Scorer(grades.items, grades.tasks, gain=gain, threshold=threshold)
    depths = [measure.depth for measure in parsed if measure.depth]

    def score(run: str | Path) -> tuple[list[Floats], list[str]]:
        notes: list[str] = []
        with opened(run, notes.append) as source:
            lists = grades.lists(source, max(depths) if len(depths) == len(parsed) else None)
        return [scorer.per_query(measure, lists) for measure in parsed], notes

    scores = []
    with ThreadPoolExecutor(FILES_AT_ONCE) as pool:
        for run, (values, notes) in zip(runs, pool.map(score, runs), strict=True):
            scores += [(f"{run}\t{name}", row) for name, row in zip(measures, values, strict=True)]
            for text in notes:
                note(text)
    return _lines(scores, grades.queries.to_list() if per_query else [])


def _lines(scores: list[tuple[str, Floats]], queries: list[str]) -> Iterator[str]:
    yield "run\tmeasure\tquery\tvalue\n"
    for label, values in scores:
        if queries:
            for query, value in zip(queries, values.tolist(), strict=True):
                yield f"{label}\t{query}\t{value:.6f}\n"
        yield f"{label}\tall\t{values.mean():.6f}\n"
