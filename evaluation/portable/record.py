"""The parts of a decision record that follow from its bundle's other members, and that `verify` derives again."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evaluation.portable.archive import digest, digests
from evaluation.portable.stored import PLACE, Key, Stored, key_of
from evaluation.portable.tables import REQUIRED, Files, Row, Shape, write_json
from evaluation.reporting.causes import SAME
from evaluation.reporting.inputs import Inputs
from evaluation.reporting.lists import SIDES
from evaluation.reporting.report import Report, report_on
from evaluation.scoring.rules import Rules
from workbench.errors import Refused

RECORD, PAGE, JUDGMENTS, RULINGS = "record.json", "record.html", "judgments.jsonl", "rulings.jsonl"
NEARLY_ALL = 0.9
# `stale` marks what was said of the same result on other content or under other conditions.
_SAID: dict[str, tuple[type, Any]] = {**PLACE, "by": (str, REQUIRED), "at": (str, REQUIRED), "grade": (int, None)}
JUDGMENT = Shape(
    **_SAID,
    blind_grade=(int, None),
    unsure=(bool, False),
    risk=(bool, False),
    reason=(str, ""),
    stale=(bool, False),
    superseded=(bool, False),
    set_aside=(bool, False),
    imported=(bool, False),
)
RULING = Shape(
    **_SAID,
    kind=(str, "ruling"),
    risk=(bool, None),
    reason=(str, ""),
    interpretations=(list, []),
    reviews=(int, 0),
    stale=(bool, False),
    imported=(bool, False),
)


@dataclass
class History:
    """All that people said. An item's rows come oldest first, and times are UTC in one spelling, so they sort."""

    judgments: list[Row]
    rulings: list[Row]

    @classmethod
    def read(cls, files: Files) -> "History":
        return cls(JUDGMENT.read(files, JUDGMENTS), RULING.read(files, RULINGS))

    def files(self) -> dict[str, bytes]:
        return {
            JUDGMENTS: JUDGMENT.write(sorted(self.judgments, key=key_of)),
            RULINGS: RULING.write(sorted(self.rulings, key=key_of)),
        }

    @cached_property
    def _by_key(self) -> dict[Key, tuple[list[Row], list[Row]]]:
        grouped: dict[Key, tuple[list[Row], list[Row]]] = defaultdict(lambda: ([], []))
        for side, rows in enumerate((self.judgments, self.rulings)):
            for row in rows:
                grouped[key_of(row)][side].append(row)
        return grouped

    def keys(self) -> Iterable[Key]:
        return self._by_key.keys()

    def of(self, key: Key) -> tuple[list[Row], list[Row]]:
        return self._by_key.get(key, ([], []))


def signed_hashes(files: Files) -> dict[str, str]:
    """The hashes that a record carries, with one for all the frozen pages.

    Some grades decide nothing, such as one under a ruling, so only a hash can show that they were changed.
    """
    hashes = digests(files)
    pages = {name: hashes.pop(name) for name in sorted(hashes) if name.startswith("pages/")}
    return {name: hashes[name] for name in hashes if name != RECORD} | {"pages/": digest(write_json(pages))}


def findings(stored: Stored, inputs: Inputs, history: History, rules: Rules, since: str) -> Row:
    """`since` is when the later of the two runs was stored. What was first graded after it is newly judged."""
    windows = [stored.window(run, rules.window) for run in stored.runs]
    seen = sorted((windows[0] | windows[1]) & stored.items.keys())
    return {
        "judges": _judges(history),
        "newly_judged": _newly_judged(stored, history, seen, windows, since),
        "disputes": [dispute for key in seen if (dispute := _dispute(stored.items[key], *history.of(key)))],
        "holdout": _holdout(inputs, rules),
    }


def _counted(judgments: list[Row]) -> list[Row]:
    return [row for row in judgments if not (row["stale"] or row["superseded"] or row["set_aside"])]


def _judges(history: History) -> list[Row]:
    judgments = Counter(row["by"] for row in _counted(history.judgments) if row["grade"] is not None)
    rulings = Counter(row["by"] for row in history.rulings if not row["stale"])
    aside = {row["by"] for row in history.judgments if row["set_aside"]}
    return [
        {"name": name, "judgments": judgments[name], "rulings": rulings[name], "set_aside": name in aside}
        for name in sorted({row["by"] for row in (*history.judgments, *history.rulings)})
    ]


def _about(item: Row) -> Row:
    return {name: item[name] for name in (*PLACE, "state", "grade")}


def _newly_judged(stored: Stored, history: History, seen: list[Key], windows: list[set[Key]], since: str) -> Row:
    items = []
    for key in seen:
        times = [row["at"] for rows in history.of(key) for row in rows if row["grade"] is not None and not row["stale"]]
        if times and min(times) >= since:
            sides = [side for side, window in zip(SIDES, windows, strict=True) if key in window]
            items.append(_about(stored.items[key]) | {"from": sides[0] if len(sides) == 1 else "both"})
    counts = {side: sum(item["from"] == side for item in items) for side in (*SIDES, "both")}
    one_sided = next((side for side in SIDES if items and counts[side] >= NEARLY_ALL * len(items)), None)
    return {"since": since, "from": counts, "nearly_all_from": one_sided, "items": items}


def _dispute(item: Row, judgments: list[Row], rulings: list[Row]) -> Row | None:
    """An item whose reviewers differed, whether or not an editor has ruled on it since."""
    reviews = [row for row in _counted(judgments) if row["blind_grade"] is not None]
    if len({row[name] for row in reviews for name in ("grade", "blind_grade")} - {None}) < 2:
        return None
    said = ("by", "grade", "reason")
    return _about(item) | {
        "judgments": [{name: row[name] for name in (*said, "blind_grade")} for row in reviews],
        "rulings": [
            {name: row[name] for name in (*said, "kind", "interpretations")} for row in rulings if not row["stale"]
        ],
    }


def _holdout(inputs: Inputs, rules: Rules) -> Row:
    """The holdout tasks on their own. They are also in every figure of the report."""
    holdout = np.array([task.holdout for task in inputs.task_facts], bool)
    result: Row = {"tasks": [task.case_id for task in inputs.task_facts if task.holdout]}
    if not holdout.any():
        return result
    try:
        alone = report_on(inputs.only(holdout), rules)
    except Refused as error:
        return result | {"message": str(error)}
    return result | {name: alone[name] for name in ("verdict", "measures", "open", "lost")}


def hold_lists(report: Report, reason: str, retest: str) -> Row:
    """What a hold leaves to whoever works on the ranker next."""
    changes = sorted(report["tasks"], key=lambda row: -row["difference"])
    blocking = {each["task"] for each in report["reasons"]}
    worse = {row["task"] for row in changes if row["difference"] < -SAME}
    named = blocking if None not in blocking and blocking else blocking | worse | set(report["lost"])
    return {
        "gains": [
            {name: row[name] for name in ("task", *SIDES, "difference")} for row in changes if row["difference"] > SAME
        ],
        "blockers": report["reasons"] or [{"rule": "override", "task": None, "message": reason}],
        "retest": {
            "plan": retest,
            "tasks": [
                {"task": row["task"], "queries": [each["query"] for each in row["queries"]]}
                for row in reversed(changes)
                if row["task"] in named
            ],
        },
    }
