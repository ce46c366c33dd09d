"""The verdict found by trying every ending, sharing no code with the product's."""

from itertools import product
from math import log2

from tests.scoring.worlds import describe


def value(rules, top, shown, grades):
    """The headline for one list, given all of its task's final grades."""
    family, depth = rules.headline.split("@")
    depth = int(depth)
    earned = [0 if doc in shown[:place] else grades[doc] for place, doc in enumerate(shown[:depth])]
    hits = [rank for rank, grade in enumerate(earned, 1) if grade >= rules.threshold]
    known = sum(grade >= rules.threshold for grade in grades.values())

    def dcg(sequence):
        return sum((2**g - 1 if rules.gain == "exp" else g) / log2(rank + 1) for rank, g in enumerate(sequence, 1))

    if family == "nDCG":
        return dcg(earned) / (dcg(sorted(grades.values(), reverse=True)[:depth]) or 1)
    if family == "ERR":
        total = 0
        for rank, grade in reversed(list(enumerate(earned, 1))):
            stops = (2**grade - 1) / 2**top
            total = stops / rank + (1 - stops) * total
        return total
    return {
        "DCG": dcg(earned),
        "RR": 1 / hits[0] if hits else 0,
        "P": len(hits) / depth,
        "Success": int(bool(hits)),
        "R": len(hits) / (known or 1),
        "AP": sum(number / rank for number, rank in enumerate(hits, 1)) / (known or 1),
        "RBP": sum(0.2 * 0.8 ** (rank - 1) for rank in hits),
    }[family]


def fillings(task, rules, random):
    """The task's lists with the missing ones filled in. There is no end to those, so they are sampled."""
    if None not in task.old + task.new:
        yield task.old, task.new
        return
    docs = [*task.grades, "x", "y"]
    for _ in range(10):
        choices = [[], ["x", "y", "z"], random.choices(docs, k=rules.window), random.sample(docs, 2)]
        yield [[random.choice(choices) if shown is None else shown for shown in run] for run in (task.old, task.new)]


def task_endings(task, rules, top, random):
    """Each distinct (old score, new score, fails critical, fails risk, is lost, has an answer)."""
    endings = set()
    for old, new in fillings(task, rules, random):
        seen = {doc for shown in old + new for doc in shown[: rules.window]}
        options = {doc: [0, top] for doc in sorted(seen)}
        for doc, written in task.grades.items():
            grade, low, high, _ = describe(written, top)
            if doc in seen or doc not in task.gone:
                options[doc] = range(low, high + 1) if doc in seen else [max(grade, 0)]
        for grades in product(*options.values()):
            endings.add(_ending(task, rules, top, old, new, dict(zip(options, grades, strict=True))))
    return endings


def _ending(task, rules, top, old, new, grades):
    def answers(shown, depth):
        return any(grades[doc] >= rules.threshold for doc in shown[:depth])

    critical = risk = False
    for before, after in zip(old, new, strict=True):
        if task.critical and not answers(after, rules.critical_depth):
            critical |= rules.critical == "absolute" or answers(before, rules.critical_depth)
        for doc in set(task.flagged) & set(after[: rules.window]):
            risk |= doc not in before[: rules.window] or after.index(doc) < before.index(doc)
    scores = (sum(value(rules, top, shown, grades) for shown in run) / len(run) for run in (old, new))
    had, has = (any(answers(shown, rules.window) for shown in run) for run in (old, new))
    return *scores, critical, risk, had and not has, has


def final_states(world, random):
    """For every ending of the whole comparison: both headlines, and the set of rules that fail."""
    rules = world.rules
    weights = [{"task": 1, "query": len(task.old), "volume": task.volume}[rules.weighting] for task in world.tasks]
    for ending in product(*(task_endings(task, rules, world.top, random) for task in world.tasks)):
        old, new, critical, risk, lost, has = zip(*ending, strict=True)
        old, new = (sum(w * s for w, s in zip(weights, scores, strict=True)) / sum(weights) for scores in (old, new))
        fails = {
            "tolerance": round(new - old + rules.tolerance, 10) < 0,
            "critical": any(critical),
            "risk": any(risk),
            "coverage": not any(has) or (rules.max_lost is not None and sum(lost) > rules.max_lost),
        }
        yield old, new, {rule for rule, failed in fails.items() if failed}


def waits(world):
    """Whether a list is missing, or a window holds an item that is open and not merely disputed."""
    window = world.rules.window
    return any(
        shown is None or any(not isinstance(task.grades[doc], int | tuple) for doc in shown[:window])
        for task in world.tasks
        for shown in task.old + task.new
    )
