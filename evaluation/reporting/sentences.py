"""A verdict in words."""

from dataclasses import dataclass
from typing import Any

from evaluation.reporting.causes import displacers
from evaluation.reporting.inputs import DESTINATION, Inputs
from evaluation.scoring.findings import Finding
from evaluation.scoring.rules import Rules
from evaluation.scoring.verdict import Verdict
from workbench.wording import count, some


def signed(number: float) -> str:
    return f"{round(number, 3) + 0.0:+.3f}".replace("-", "−")


@dataclass(frozen=True)
class Wording:
    inputs: Inputs
    rules: Rules
    verdict: Verdict

    def failures(self) -> list[dict[str, Any]]:
        """A reason for each failure that is certain."""
        certain = [finding for finding in self.verdict.findings if finding.certain]
        wanted = {each for finding in certain for each in (self._destination(finding), *self._displacers(finding))}
        names = {destination: str(name) for destination, name in self.inputs.name(wanted - {0}).items()}
        facts = self.inputs.task_facts
        return [
            {
                "rule": finding.rule,
                "task": None if finding.task is None else facts[finding.task].case_id,
                "message": self._failure(finding, names),
            }
            for finding in certain
        ]

    def _destination(self, finding: Finding) -> int:
        return 0 if finding.item is None else int(self.inputs.rows[finding.item, DESTINATION])

    def _displacers(self, finding: Finding) -> list[int]:
        if finding.rule != "critical" or finding.query is None:
            return []
        old, new = (run.results(finding.query) for run in self.inputs.runs)
        return displacers(old, new, self._destination(finding), self.rules.critical_depth)

    def _failure(self, finding: Finding, names: dict[int, str]) -> str:
        rules = self.rules
        task = "" if finding.task is None else self.inputs.task_facts[finding.task].case_id
        query = "" if finding.query is None else self.inputs.queries[finding.query]
        item = "" if finding.item is None else names[self._destination(finding)]
        if finding.rule == "tolerance":
            worst, best = self.verdict.difference
            amount = f"{-best:.3f}" if best - worst < 5e-4 else f"at least {-best:.3f}, however the rest is graded"
            return f"{rules.headline} falls by {amount}; the tolerance is {rules.tolerance:g}."
        if finding.rule == "risk":
            if finding.kind == "entered":
                move = f"enters the top {rules.window} at rank {finding.candidate_rank}"
            else:
                move = f"rises from rank {finding.baseline_rank} to {finding.candidate_rank}"
            return f"'{item}' is flagged as a risk for task '{task}', and {move} for “{query}”."
        if finding.kind == "too_many_lost":
            lost = count(finding.count or 0, "task")
            return f"{lost} lost every acceptable result in the top {rules.window}; the limit is {rules.max_lost}."
        if finding.kind == "nothing_acceptable":
            return f"The candidate has no acceptable result in any top {rules.window}."
        if not query:
            return f"Critical task '{task}' loses its answer for one of its queries, however the rest is graded."
        above = [names[each] for each in self._displacers(finding)]
        instead = f", displaced by {some(above)}" if above else ""
        if not item:
            return f"Critical task '{task}' has no acceptable result in the top {rules.critical_depth} for “{query}”."
        results, answer = self.inputs.runs[1].results(finding.query or 0), self._destination(finding)
        now = f"to rank {results.index(answer) + 1}" if answer in results else "out of the list"
        return (
            f"Critical task '{task}' loses its answer for “{query}”: "
            f"'{item}' falls from rank {finding.baseline_rank} {now}{instead}."
        )

    def rule(self, name: str) -> str:
        """What the rule asks, and for the tolerance what it found."""
        rules = self.rules
        if name == "tolerance":
            worst, best = map(signed, self.verdict.difference)
            found = f"It changes by {best}." if worst == best else f"Its change can end between {worst} and {best}."
            return f"{rules.headline} may fall by at most {rules.tolerance:g}. {found}"
        if name == "critical":
            if not self.inputs.tasks.critical.any():
                return "No task is marked critical."
            verb = "must have" if rules.critical == "absolute" else "must keep"
            return f"Each query of a critical task {verb} an acceptable result in the top {rules.critical_depth}."
        if name == "risk":
            return f"No flagged result may enter the top {rules.window}, or rise in it."
        limit = "There is no limit" if rules.max_lost is None else f"The limit is {rules.max_lost}"
        lost = f"Tasks that lose every acceptable result in the top {rules.window}: {len(self.verdict.lost)}. {limit}."
        found_nothing = any(finding.kind == "nothing_acceptable" for finding in self.verdict.findings)
        return lost + " The candidate must have some acceptable result, and none is certain." * found_nothing


def open_reason(counts: dict[str, int], sealed: int, disputes_matter: bool) -> str:
    waiting = {state: n for state, n in counts.items() if n and state != "disputed"}
    parts = []
    if waiting:
        total = sum(waiting.values())
        needs = "needs" if total == 1 else "need"
        if waiting.keys() == {"partial"}:
            parts.append(f"{count(total, 'item')} still {needs} another review.")
        else:
            states = ", ".join(f"{n:,} {state}" for state, n in waiting.items())
            detail = "" if waiting.keys() == {"unjudged"} else f" ({states})"
            parts.append(f"{count(total, 'item')} still {needs} judging{detail}.")
        if sealed >= total:
            parts.append(f"{'It is' if total == 1 else 'They are all'} in the sealed holdout.")
        elif sealed:
            parts.append(f"The sealed holdout has {sealed:,} of them.")
    if disputes_matter or not waiting:
        parts.append(f"The ruling on {count(counts['disputed'], 'dispute')} could change a rule's result.")
    return " ".join(parts)


def summary(outcome: str, reasons: list[dict[str, Any]], headline: str, scores: dict[str, Any]) -> str:
    move = f"from {scores['baseline']:.3f} to {scores['candidate']:.3f}"
    if outcome == "ship":
        return f"Every rule passes, and {headline} goes {move}."
    if outcome == "review":
        return " ".join(reason["message"] for reason in reasons)
    more = f" ({count(len(reasons) - 1, 'more failure')} below.)" if len(reasons) > 1 else ""
    hidden = f"{headline} rises {move}, but the average hides a failure. " if scores["difference"] >= 5e-4 else ""
    return f"{hidden}{reasons[0]['message']}{more}"
