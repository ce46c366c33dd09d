"""Replaying a fully judged collection through the queue and the forecast, with no database."""

import random
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import permutations
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

from evaluation.domain.offline.qrels import Grades, opened
from evaluation.reporting.replays import summary_of
from evaluation.scoring.arrays import NO_GRADE, NO_ITEM, Ints, Lists
from evaluation.scoring.replay import replay
from evaluation.scoring.rules import Rules
from judging.formats.policy import read_policy
from workbench.bar import Report, reported
from workbench.errors import BadFile, Refused
from workbench.wording import count

HIGHEST_GRADE = 10
FEWEST_FOR_PROCESSES = 8


def replay_files(
    qrels: Path,
    runs: Sequence[Path],
    *,
    policy: Path | None,
    suggestions: Sequence[Path],
    pairs: int,
    seed: int,
    step: float,
    note: Callable[[str], None],
    report: Report,
) -> dict[str, Any]:
    """Effort, errors and calibration over ordered pairs of the runs, drawn at random."""
    if len(runs := list(dict.fromkeys(runs))) < 2:
        raise Refused("Name at least two different runs.")
    if pairs < 1 or not 0.001 <= step <= 0.5:
        raise Refused("Ask for at least one pair, and a step from 0.1 to 50 percent.")
    with opened(qrels, note) as source:
        grades = Grades(source)
        if grades.items.top > HIGHEST_GRADE:
            raise BadFile(f"its grades go up to {grades.items.top}, and a scale ends at {HIGHEST_GRADE} or below")
    rules, suggested, lists = _rules(policy, grades.items.top), [], {}
    for path in suggestions:
        with opened(path, note) as source:
            suggested.append(_on_scale(grades.of_same_items(Grades(source)), grades.items.top, source.notes))
    for path in runs:
        with opened(path, note) as source:
            lists[path] = grades.lists(source, rules.window)
    if ungraded := sum(int((each.item == NO_ITEM).sum()) for each in lists.values()):
        note(f"{count(ungraded, 'result')} in the runs' windows had no grade. Each is left out, and earns nothing.")

    every = list(permutations(runs, 2))
    chosen = random.Random(seed).sample(every, min(pairs, len(every)))
    one = partial(
        replay,
        rules,
        replace(grades.items, in_ideal=grades.items.grade >= 0),
        grades.tasks,
        suggested=suggested,
        step=step,
    )
    both: list[list[Lists]] = [[lists[pair[side]] for pair in chosen] for side in (0, 1)]
    # Not forked: a copy of Polars' threads would be stuck.
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        done = pool.map(one, *both) if len(chosen) >= FEWEST_FOR_PROCESSES else map(one, *both)
        replays = list(reported(done, "Replaying", report, lambda: len(chosen)))
    return summary_of(rules, step, [(str(old), str(new)) for old, new in chosen], replays)


def _rules(policy: Path | None, top: int) -> Rules:
    if not policy:
        return Rules.parse({}, top)
    with opened(policy, lambda _: None) as source:
        return Rules.parse(read_policy(source), top)


def _on_scale(grades: Ints, top: int, notes: list[str]) -> Ints:
    if (grades == NO_GRADE).all():
        raise BadFile("none of its grades is for a query and document that the qrels have")
    if strange := int((grades > top).sum()):
        notes.append(f"Left out {count(strange, 'grade')} above {top}.")
    return np.where(grades > top, NO_GRADE, grades)
