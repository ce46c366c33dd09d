"""The report on one comparison: a plain value that pages, JSON and the gate all show."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evaluation.reporting import lists, sentences
from evaluation.reporting.causes import causes
from evaluation.reporting.inputs import HELD, Inputs
from evaluation.reporting.settings import settings_side_by_side
from evaluation.scoring import significance
from evaluation.scoring.arrays import Bools, Floats, Ints, State
from evaluation.scoring.bounds import in_windows
from evaluation.scoring.measures import task_weights
from evaluation.scoring.rules import Rules
from evaluation.scoring.verdict import NO_TASKS, RULES, decide
from workbench.errors import Refused
from workbench.wording import count, some

Report = dict[str, Any]
OPEN_STATES = (State.UNJUDGED, State.STALE, State.PARTIAL, State.DISPUTED)


@dataclass(frozen=True)
class Sealed:
    """All that may be said of holdout tasks before a reveal."""

    tasks: int = 0
    open: tuple[int, ...] = (0,) * len(OPEN_STATES)
    missing: int = 0

    @classmethod
    def of(cls, inputs: Inputs, rules: Rules) -> "Sealed":
        baseline, candidate = inputs.lists
        seen = in_windows(inputs.items, baseline, candidate, rules.window)
        missing = int((baseline.missing | candidate.missing).sum())
        return cls(len(inputs.task_facts), tuple(count_open(inputs.items.state[seen]).values()), missing)

    @property
    def waiting(self) -> int:
        return sum(self.open[: State.DISPUTED])


def report_on(inputs: Inputs, rules: Rules, measures: Sequence[str] = (), sealed: Bools | None = None) -> Report:
    """Compare the inputs' two runs. The `sealed` tasks are set apart first, so that no figure can hold them."""
    holdout = Sealed()
    if sealed is not None and sealed.any():
        holdout, inputs = Sealed.of(inputs.only(sealed), rules), unsealed(inputs, sealed)
    return _Reporter(inputs, rules, measures, holdout).report()


def unsealed(inputs: Inputs, sealed: Bools) -> Inputs:
    if not sealed.size:
        raise Refused(NO_TASKS)
    if sealed.all():
        raise Refused("Every task is a sealed holdout, so there is nothing to report. Add tasks, or reveal these.")
    return inputs.only(~sealed)


class Assessment:
    """The verdict on two runs and its reasons, without the scores."""

    def __init__(self, inputs: Inputs, rules: Rules, sealed: Sealed) -> None:
        self.inputs, self.rules, self.sealed = inputs, rules, sealed
        self.verdict = decide(rules, inputs.items, inputs.tasks, *inputs.lists)
        self.words = sentences.Wording(inputs, rules, self.verdict)
        held_up = sealed.waiting or sealed.missing
        self.outcome = "review" if self.verdict.outcome == "ship" and held_up else self.verdict.outcome

    def reasons(self) -> list[dict[str, Any]]:
        return self.words.failures() if self.outcome == "hold" else self._waiting() if self.outcome == "review" else []

    @cached_property
    def open(self) -> dict[str, int]:
        counts = count_open(self.inputs.items.state[self.verdict.window_items])
        return {state: n + sealed for (state, n), sealed in zip(counts.items(), self.sealed.open, strict=True)}

    @cached_property
    def _no_results(self) -> list[dict[str, Any]]:
        return lists.no_results(self.inputs)

    def _waiting(self) -> list[dict[str, Any]]:
        reasons = []
        for run in {run.name: run for run in self.inputs.runs}.values():
            if queries := [self.inputs.queries[query] for query in np.flatnonzero(run.missing)]:
                lacks = count(len(queries), "query", "queries")
                reasons.append(("incomplete", f"Run '{run.name}' has no list for {lacks}: {some(queries, 3)}."))
        if self.sealed.missing:
            lacks = count(self.sealed.missing, "query", "queries")
            reasons.append(("incomplete", f"A run has no list for {lacks} of the sealed holdout."))
        ungraded = any(n for state, n in self.open.items() if state != "disputed")
        if ungraded or self.verdict.disputes_matter or not reasons:
            message = sentences.open_reason(self.open, self.sealed.waiting, self.verdict.disputes_matter)
            reasons.insert(0, ("open", message))
        return [{"rule": rule, "task": None, "message": message} for rule, message in reasons]


class _Reporter(Assessment):
    def __init__(self, inputs: Inputs, rules: Rules, measures: Sequence[str], sealed: Sealed) -> None:
        super().__init__(inputs, rules, sealed)
        self.weights = task_weights(inputs.tasks, rules.weighting)
        self.scorer, self.measures = rules.scorer(inputs.items, inputs.tasks), rules.measures(measures)
        # For each measure, a row for the baseline and one for the candidate.
        self.per_query = {
            name: np.array([self.scorer.per_query(measure, each) for each in inputs.lists])
            for name, measure in self.measures.items()
        }
        self.per_task = {name: np.array([*map(self.scorer.per_task, both)]) for name, both in self.per_query.items()}

    def report(self) -> Report:
        inputs, rules, verdict = self.inputs, self.rules, self.verdict
        measures = self._measures()
        outcome, reasons = self.outcome, self.reasons()
        return {
            "verdict": outcome,
            "summary": sentences.summary(outcome, reasons, rules.headline, measures[rules.headline]),
            "reasons": reasons,
            "baseline": {"name": inputs.runs[0].name, "settings": inputs.runs[0].settings},
            "candidate": {"name": inputs.runs[1].name, "settings": inputs.runs[1].settings},
            "settings": settings_side_by_side(*(run.settings for run in inputs.runs)),
            "standing_failures": [inputs.about(query) for query in verdict.standing],
            "rules": {rule: {"result": verdict.results[rule], "message": self.words.rule(rule)} for rule in RULES},
            "headline": rules.headline,
            "coverage": rules.coverage,
            "measures": measures,
            "bounds": {name: list(getattr(verdict, name)) for name in ("baseline", "candidate", "difference")},
            "open": self.open,
            "open_items": lists.open_items(inputs, rules),
            "window_items": len(verdict.window_items),
            "not_in_snapshot": int((inputs.rows[verdict.window_items, HELD] == 0).sum()),
            "forecast": {"pass": {"ship": 1.0, "hold": 0.0}.get(outcome)},
            "holdout": {"sealed": self.sealed.tasks, "open": self.sealed.waiting, "missing": self.sealed.missing},
            "lost": [inputs.task_facts[task].case_id for task in verdict.lost],
            "missing": [inputs.about(query) for query in verdict.missing],
            "policy": rules.as_dict(),
            **self._groups(),
            "critical": lists.critical_queries(inputs, rules, verdict),
            "risks": lists.new_risks(inputs, verdict),
            "no_results": self._no_results,
            "diversity": lists.diversity(inputs, rules.window),
            "overlap": lists.overlap(inputs, rules.window),
            "tasks": self._tasks(),
        }

    def _measures(self) -> dict[str, dict[str, Any]]:
        tests = significance.compare(np.array([new - old for old, new in self.per_task.values()]), self.weights)
        return {
            name: scores_of(self.per_task[name] @ self.weights)
            | {"interval": list(test.interval), "p": test.p, "detectable": test.detectable}
            | {"definition": measure.definition}
            for (name, measure), test in zip(self.measures.items(), tests, strict=True)
        }

    @cached_property
    def _open_per_task(self) -> Ints:
        items, seen = self.inputs.items, self.verdict.window_items
        return np.bincount(items.task[seen[items.state[seen] != State.SETTLED]], minlength=len(self.weights))

    def _groups(self) -> dict[str, Any]:
        members = defaultdict(list)
        for task, facts in enumerate(self.inputs.task_facts):
            for group in facts.groups:
                members[group].append(task)
        groups, means = [], []
        for group, tasks in sorted(members.items()):
            weights = self.weights[tasks] if self.weights[tasks].any() else None
            means.append(np.average(self.per_task[self.rules.headline][:, tasks], axis=1, weights=weights))
            open_items = int(self._open_per_task[tasks].sum())
            groups.append({"group": group, "tasks": len(tasks), **scores_of(means[-1]), "open": open_items})
        return {"groups": groups, "mean_of_groups": scores_of(np.mean(means, axis=0)) if means else None}

    def _tasks(self) -> list[dict[str, Any]]:
        headline, lost = self.rules.headline, set(self.verdict.lost)
        empty = {each["task"] for each in self._no_results}
        changes = (np.diff(scores[headline], axis=0)[0] for scores in (self.per_query, self.per_task))
        found = causes(self.inputs, self.rules, *changes)
        queries = zip(self.inputs.queries, *self.per_query[headline].tolist(), strict=True)
        scores = zip(*self.per_task[headline].tolist(), self._open_per_task.tolist(), strict=True)
        return [
            {
                "task": facts.case_id,
                "acceptance": facts.acceptance,
                "volume": facts.volume,
                "groups": facts.groups,
                "critical": facts.critical,
                "holdout": facts.holdout,
                "lost": task in lost,
                "no_results": facts.case_id in empty,
                **scores_of((old, new)),
                "open": open_items,
                "cause": found.get(task),
                "queries": [
                    {"query": query, **scores_of(both)}
                    for _, (query, *both) in zip(facts.queries, queries, strict=False)
                ],
            }
            for task, (facts, (old, new, open_items)) in enumerate(zip(self.inputs.task_facts, scores, strict=True))
        ]


def scores_of(both: Floats | Sequence[float]) -> dict[str, float]:
    old, new = float(both[0]), float(both[1])
    return {"baseline": old, "candidate": new, "difference": new - old}


def count_open(states: Ints) -> dict[str, int]:
    counts = np.bincount(states, minlength=len(State))
    return {state.name.lower(): int(counts[state]) for state in OPEN_STATES}
