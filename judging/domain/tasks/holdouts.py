"""Drawing a holdout. It is drawn by task, so that no spelling of a sealed need stays in view."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import fsum

from judging.domain.locking import locked
from judging.domain.outcome import Outcome
from judging.domain.tasks.packs import change_pack, current_tasks
from judging.domain.tasks.variants import Spellings
from judging.formats.records import TaskRecord, fold_query
from judging.models import Sample, Task
from workbench.accounts.models import Project
from workbench.errors import Refused
from workbench.wording import count

SEED = 1
LARGEST_SEED = 2**31 - 1
MOST_VOLUME = 0.25  # Of the pack's, for one sealed task.
SEEN = "Results for these tasks may have been seen already, so this holdout guards only against tuning from now on."


def check_seed(seed: int) -> None:
    if not 0 <= seed <= LARGEST_SEED:
        raise Refused(f"The seed is a whole number from 0 to {LARGEST_SEED:,}.")


def lot(purpose: str, seed: int, name: str) -> int:
    """A number from 1 to 2**64 that rests on nothing else, so neither a database nor the order of rows moves it."""
    return int.from_bytes(hashlib.blake2b(f"{purpose} {seed} {name}".encode(), digest_size=8).digest()) + 1


def choose_holdout(tasks: Sequence[Task], size: int, seed: int) -> tuple[list[Task], int]:
    """The tasks to seal so that `size` are sealed in all, and how many they were drawn from.

    Tasks that are not stored yet have no results that anyone has seen, so if there are enough the draw keeps to them.
    """
    wanted = size - sum(task.holdout for task in tasks)
    if wanted <= 0:
        return [], 0
    free = [task for task in tasks if not (task.critical or task.holdout)]
    if wanted > len(free) or size >= len(tasks):
        most = max(min(size - wanted + len(free), len(tasks) - 1), 0)
        raise Refused(
            f"A holdout of {size:,} is too large for {count(len(tasks), 'task')}: the most is {most:,}. "
            "Critical tasks are never sealed, and a report needs a task that is not."
        )
    if len(unseen := [task for task in free if not task.pk]) >= wanted:
        free = unseen
    waiting = defaultdict(list)
    unfit = _unfit(tasks)
    for task in sorted(free, key=lambda task: (id(task) in unfit, _lot_of(task, seed))):
        waiting[_group(task)].append(task)
    sealed = Counter(_group(task) for task in tasks if task.holdout)
    sizes = {group: len(members) + sealed[group] for group, members in waiting.items()}
    # Each group's tasks stand at even steps along one line, which is cut where enough have been passed.
    line = [
        ((sealed[group] + place + 0.5) / sizes[group], _lot_of(task, seed), task)
        for group, members in waiting.items()
        for place, task in enumerate(members)
    ]
    return [task for *_, task in sorted(line, key=lambda each: each[:2])[:wanted]], len(free)


def _unfit(tasks: Sequence[Task]) -> set[int]:
    """The `id` of each task that its group gives only when it has no other.

    One with a near-duplicate would not be sealed in truth. One with much of the traffic would be missed in reports.
    """
    queries = [(task, query) for task in tasks for query in task.queries]
    spellings, volume = Spellings(query for _, query in queries), fsum(task.volume for task in tasks)
    return {
        id(task)
        for task, query in queries
        if task.volume > MOST_VOLUME * volume or any(queries[at][0] is not task for at, _ in spellings.like(query))
    }


def _group(task: Task) -> str:
    return next(iter(task.groups), "")


def _lot_of(task: Task, seed: int) -> int:
    return lot("holdout", seed, f"{fold_query(task.queries[0])} {sorted(task.reader.items())}")


def sealing(task: Task) -> TaskRecord:
    return TaskRecord(0, task.case_id, task.queries, holdout=True)


def record_holdout(project: Project, tasks: Sequence[Task], population: int, seed: int, by: str) -> None:
    """Call it after the pack that sealed them."""
    sample = project.samples.create(
        pack=project.packs.latest("number"),
        kind=Sample.Kind.HOLDOUT,
        drawn=len(tasks),
        population=population,
        seed=seed,
        by=by,
    )
    sample.tasks.set(tasks)


def draw_holdout(project: Project, size: int, *, seed: int = SEED, by: str = "") -> Outcome:
    """Seal tasks of the current pack until `size` are sealed."""
    check_seed(seed)
    if size < 1:
        raise Refused("A holdout has at least one task.")
    with locked(project):
        tasks = current_tasks(project)
        chosen, population = choose_holdout(tasks, size, seed)
        if not chosen:
            held = count(sum(task.holdout for task in tasks), "holdout task")
            return Outcome(f"The pack already has {held}. Nothing changed.", changed=False)
        change_pack(project, map(sealing, chosen), by=by)
        record_holdout(project, chosen, population, seed, by)
        summary = f"Pack {project.packs.latest('number').number}: {count(len(chosen), 'task')} sealed as holdout."
        return Outcome(summary, [SEEN] * project.runs.exists())
