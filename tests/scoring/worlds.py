"""Small comparisons written in plain Python, and their arrays."""

from dataclasses import dataclass, field

import numpy as np

from evaluation.scoring.arrays import NO_GRADE, NO_ITEM, NO_RESULT, Items, Lists, State, Tasks
from evaluation.scoring.rules import Rules
from evaluation.scoring.verdict import decide


@dataclass
class Task:
    """`grades` maps a document to a settled grade, None (unjudged), (low, high) (disputed) or [grade] (partial).

    A run has a list per query; None is a missing list. Documents are letters, so a list can be a string.
    """

    grades: dict
    old: list
    new: list
    critical: bool = False
    volume: float = 1.0
    flagged: str = ""
    gone: str = ""


@dataclass
class World:
    tasks: list
    top: int = 2
    settings: dict = field(default_factory=dict)

    @property
    def rules(self):
        return Rules.parse(self.settings, self.top)

    def arrays(self):
        keys = [(number, doc) for number, task in enumerate(self.tasks) for doc in task.grades]
        rows = [(number, *describe(self.tasks[number].grades[doc], self.top)) for number, doc in keys]
        columns = np.array(rows, np.int32).reshape(-1, 5).T
        flagged = np.array([doc in set(self.tasks[number].flagged) for number, doc in keys], bool)
        in_ideal = np.array([doc not in set(self.tasks[number].gone) for number, doc in keys], bool)
        tasks = Tasks(
            np.array([number for number, task in enumerate(self.tasks) for _ in task.old], np.int32),
            np.array([task.critical for task in self.tasks], bool),
            np.array([task.volume for task in self.tasks], float),
        )
        index = {key: number for number, key in enumerate(keys)}
        return Items(self.top, *columns, flagged, in_ideal), tasks, self._lists("old", index), self._lists("new", index)

    def verdict(self):
        return decide(self.rules, *self.arrays())

    def _lists(self, run, index):
        rows = [(number, docs) for number, task in enumerate(self.tasks) for docs in getattr(task, run)]
        item = np.full((len(rows), max((len(docs or "") for _, docs in rows), default=0)), NO_RESULT, np.int32)
        repeat = np.zeros(item.shape, bool)
        for row, (number, docs) in enumerate(rows):
            for place, doc in enumerate(docs or ""):
                item[row, place], repeat[row, place] = index.get((number, doc), NO_ITEM), doc in docs[:place]
        return Lists(item, repeat, np.array([docs is None for _, docs in rows], bool))


def describe(grade, top):
    """The grade in force, the lowest and highest ending, and the state."""
    if grade is None:
        return NO_GRADE, 0, top, State.UNJUDGED
    if isinstance(grade, list):
        return grade[0], 0, top, State.PARTIAL
    if isinstance(grade, tuple):
        return grade[0], *grade, State.DISPUTED
    return grade, grade, grade, State.SETTLED


def random_world(random, headline, *, missing=0.0, most_tasks=3, most_open=4):
    top, tasks = random.choice([1, 2, 2, 3]), []
    only_disputes = random.random() < 0.5
    for _ in range(random.randint(1, most_tasks)):
        docs = "abcdef"[: random.randint(1, 6)]
        grades = {doc: random.randint(0, top) for doc in docs}
        for doc in random.sample(docs, min(len(docs), random.randint(0, most_open))):
            dispute = tuple(sorted(random.sample(range(top + 1), 2)))
            grades[doc] = dispute if only_disputes else random.choice([None, [grades[doc]], dispute])
        old = [random.choices(docs, k=random.randint(0, 4)) for _ in range(random.choice([1, 1, 2, 3]))]
        new = [_changed(random, shown, docs) for shown in old]
        returned = {doc for shown in old + new for doc in shown}
        old, new = ([None if random.random() < missing else shown for shown in run] for run in (old, new))
        flagged = "".join(doc for doc in docs if random.random() < 0.05)
        gone = "".join(doc for doc in docs if doc not in returned and random.random() < 0.3)
        tasks.append(Task(grades, old, new, random.random() < 0.3, random.choice([0, 1, 5]), flagged, gone))
    tasks[0].volume = 2
    settings = {
        "headline": f"{headline}@{random.randint(1, 3)}",
        "tolerance": random.choice([0, 0.01, 0.1, 0.25, 0.5]),
        "threshold": random.randint(1, top),
        "gain": random.choice(["exp", "linear"]),
        "weighting": random.choice(["task", "query", "volume"]),
        "unjudged": random.choice(["zero", "condensed"]),
        "window": random.randint(1, 3),
        "critical_depth": random.randint(1, 2),
        "critical": random.choice(["relative", "relative", "absolute"]),
        "max_lost": random.choice([None, 0, 1]),
    }
    return World(tasks, top, settings)


def _changed(random, shown, docs):
    kept = random.choice([shown, shown[::-1], shown[:1], []])
    return kept + random.choices(docs, k=random.randint(0, 4 - len(kept)))
