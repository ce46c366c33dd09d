"""Signing a decision, and reading it back."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from django.utils import timezone

from evaluation.domain import comparing, holdout
from evaluation.domain.comparing import Reporter
from evaluation.domain.decisions.bundling import Signature, make_bundle
from evaluation.domain.decisions.history import KEY
from evaluation.models import Archive, Comparison, Decision
from evaluation.portable.stored import key_of
from evaluation.portable.tables import Row
from evaluation.reporting.lists import SIDES
from evaluation.reporting.report import Report
from judging.domain.locking import locked
from judging.domain.reviewing.pooling import set_open
from judging.domain.reviewing.queue import expose
from judging.models import Reviewer
from workbench.accounts import audit
from workbench.accounts.models import Project, Role
from workbench.errors import Refused
from workbench.rows import Among
from workbench.wording import count

T = TypeVar("T")
LONGEST_NAME, LONGEST_TEXT = 150, 10_000


class NeedsOverride(Refused):
    """The choice goes against the verdict, and that was not confirmed."""


class VerdictChanged(Refused):
    """Nothing was signed. If revealing the holdout changed the verdict, the reveal stands and is logged."""


@dataclass(frozen=True)
class Intent:
    choice: str
    by: str
    reason: str
    retest: str = ""
    override: bool = False  # They have confirmed that they may be going against the verdict.
    seen: str = ""  # The verdict that they were shown, if any.
    policy_version: str = ""


def check_intent(project: Project, intent: Intent) -> None:
    name = intent.by.strip()
    if intent.choice not in Decision.Choice.values:
        raise Refused(f"A decision is ship or hold, not '{intent.choice}'.")
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        raise Refused(f"A decision needs its signer's name, of up to {LONGEST_NAME} printable characters.")
    if not intent.reason.strip():
        raise Refused("A decision needs a reason.")
    for what, text in (("reason", intent.reason), ("retest", intent.retest)):
        if len(text) > LONGEST_TEXT or "\0" in text or text != text.encode(errors="replace").decode():
            raise Refused(f"The {what} must be text of up to {LONGEST_TEXT:,} characters.")
    if intent.retest.strip() and intent.choice != "hold":
        raise Refused("Only a hold has a retest. Leave it out, or make it part of the reason.")
    if member := project.members.filter(user__username__iexact=name, role__lt=Role.LEAD).first():
        raise Refused(f"Only a lead signs, and '{name}' has the role {member.get_role_display()} in this project.")


def sign(comparison: Comparison, intent: Intent, deliver: Callable[[bytes], object] | None = None) -> Decision:
    """Reveal the holdout, store the decision and close the pool. If `deliver` fails on the bundle, none is stored."""

    def store(report: Report) -> Decision:
        decision = _repeated(comparison, intent, report) or _store(comparison, intent, report)
        _close_pools(comparison)
        if deliver:
            deliver(export_bundle(decision))
        return decision

    return after_revealing(comparison, intent, store)


def after_revealing(comparison: Comparison, intent: Intent, go_on: Callable[[Report], T]) -> T:
    """Reveal the holdout and, if the verdict stands, go on under the same lock. The reveal must not be rolled back."""
    check_intent(comparison.project, intent)
    with locked(comparison.project):
        before = report_so_far(comparison, intent.policy_version)
        if before:
            if intent.seen and intent.seen != before["verdict"]:
                raise VerdictChanged(
                    f"The verdict has changed from {intent.seen} to {before['verdict']} since you looked, "
                    f"so nothing was signed. {before['summary']}"
                )
            _check_override(intent, before)
        revealed = holdout.reveal(comparison, intent.by.strip())
        report = before if before and not revealed else comparing.report(comparison, (), intent.policy_version)
        if before and before["verdict"] == report["verdict"]:
            return go_on(report)
    change = f"changes the verdict from {before['verdict']} to" if before else "gives the first verdict, which is"
    raise VerdictChanged(
        f"Revealing {count(revealed, 'holdout task')} {change} {report['verdict']}, so nothing was signed. "
        f"{report['summary']} Read the report, then sign again."
    )


def report_so_far(comparison: Comparison, policy_version: str, report: Reporter = comparing.report) -> Report | None:
    """The report before signing, or None while every task is sealed."""
    sealed = holdout.sealed_tasks(comparison).count()
    if sealed and sealed == comparison.project.tasks.filter(retired=False).count():
        return None
    return report(comparison, (), policy_version)


def _check_override(intent: Intent, report: Report) -> None:
    if intent.choice != report["verdict"] and not intent.override:
        raise NeedsOverride(
            f"The verdict is {report['verdict']}. {report['summary']} To sign {intent.choice} is an override."
        )


def _repeated(comparison: Comparison, intent: Intent, report: Report) -> Decision | None:
    """A form sent twice, or a command run again on the same data, signs once."""
    last = comparison.decisions.last()
    if not last or (last.choice, last.by, last.reason) != (intent.choice, intent.by.strip(), intent.reason.strip()):
        return None
    record = record_of(last)
    same_data = all(record["report"][key] == report[key] for key in ("basis", "verdict", "window_items", "measures"))
    return last if same_data and record["decision"]["retest"] == intent.retest.strip() else None


def _store(comparison: Comparison, intent: Intent, report: Report) -> Decision:
    signature = Signature(
        choice=intent.choice,
        verdict=report["verdict"],
        override=intent.choice != report["verdict"],
        by=intent.by.strip(),
        reason=intent.reason.strip(),
        retest=intent.retest.strip(),
        at=timezone.now(),
    )
    policy, headline = comparing.policy_for(comparison, intent.policy_version), report["measures"][report["headline"]]
    record, bundle, fingerprint = make_bundle(comparison, policy, report, signature)
    decision = comparison.decisions.create(
        project=comparison.project,
        policy=policy,
        created_at=signature.at,
        **{name: getattr(signature, name) for name in ("choice", "verdict", "override", "by", "reason")},
        pack=report["basis"]["pack"],
        headline=report["headline"],
        difference=headline["difference"],
        interval_low=headline["interval"][0],
        interval_high=headline["interval"][1],
        fingerprint=fingerprint,
    )
    Archive.objects.create(decision=decision, record=record.decode(), bundle=bundle)
    against = f"overriding the verdict {decision.verdict}" if decision.override else "with the verdict"
    told = f"Signed {decision.choice} as {decision.by} for {comparison.baseline} → {comparison.candidate}, {against}"
    audit.note(comparison.project, None, "decision", f"{told}: decision {decision.pk}.")
    return decision


def _close_pools(comparison: Comparison) -> None:
    """The comparison's pool, and any that holds the same two runs at another depth."""
    runs, pools = {comparison.baseline_id, comparison.candidate_id}, comparison.project.pools.filter(is_open=True)
    for pool in pools.filter(baseline=comparison.baseline_id).prefetch_related("runs"):
        if {run.pk for run in pool.runs.all()} == runs:
            set_open(pool, False)


def record_of(decision: Decision) -> Row:
    return json.loads(Archive.objects.values_list("record", flat=True).get(decision=decision))


def bundle_of(decision: Decision) -> bytes:
    return bytes(Archive.objects.values_list("bundle", flat=True).get(decision=decision))


def export_bundle(decision: Decision) -> bytes:
    audit.note_export(decision.project, f"the bundle of decision {decision.pk}")
    return bundle_of(decision)


def export_record(decision: Decision) -> Row:
    audit.note_export(decision.project, f"the record of decision {decision.pk}")
    return record_of(decision)


def verdict_today(decision: Decision, report: Reporter = comparing.recent_report) -> Report | None:
    """Today's report under the decision's policy, if its verdict is another."""
    try:
        today = report(decision.comparison, (), str(decision.policy.version))
    except Refused:  # Such as when every task has since been retired.
        return None
    return today if today["verdict"] != decision.verdict else None


def note_reading(lead: Reviewer, record: Row, most: int) -> None:
    """Whoever is shown the first `most` rows of each of a record's lists is no longer offered those items."""
    shown = {key_of(row) for rows in (record["disputes"], record["newly_judged"]["items"]) for row in rows[:most]}
    for query in record["report"]["critical"][:most]:
        results = (each for side in SIDES for each in query[side] or [] if each["grade"] is not None)
        shown.update((query["task"], each["doc"], each["anchor"]) for each in results)
    items = lead.project.items.filter(Among("task__case_id", {key[0] for key in shown}), grade__isnull=False)
    expose(lead, [pk for pk, *key in items.values_list("pk", *KEY) if tuple(key) in shown])
