"""Making a decision's record and its bundle."""

from dataclasses import asdict, dataclass
from datetime import datetime
from importlib.metadata import PackageNotFoundError, version

from evaluation.domain import comparing
from evaluation.domain.decisions.history import history_of, moment_text, stored_with_content
from evaluation.domain.decisions.record_pages import record_pages
from evaluation.domain.policies import rules_of
from evaluation.models import Comparison, Policy
from evaluation.portable.archive import seal
from evaluation.portable.record import RECORD, findings, hold_lists, signed_hashes
from evaluation.portable.tables import POLICY, write_json, write_rules
from evaluation.reporting.report import Report
from judging.domain.tasks.packs import current_tasks
from workbench.accounts.models import Role


@dataclass(frozen=True)
class Signature:
    choice: str
    verdict: str
    override: bool
    by: str
    reason: str
    retest: str
    at: datetime


def make_bundle(
    comparison: Comparison, policy: Policy, report: Report, signature: Signature
) -> tuple[bytes, bytes, str]:
    """The record as JSON, the bundle and its fingerprint. Hold the project's lock from before the report was made."""
    project, snapshot, rules = comparison.project, comparison.baseline.snapshot, rules_of(policy)
    inputs, _ = comparing.inputs_of(comparison, current_tasks(project))
    stored, history = stored_with_content(inputs, project, snapshot), history_of(project, snapshot)
    since = moment_text(max(comparison.baseline.created_at, comparison.candidate.created_at))
    record = {
        "decision": asdict(signature) | {"at": moment_text(signature.at)},
        "project": {"slug": project.slug, "name": project.name, "rubric": project.rubric},
        "release": _release(),
        "report": report,
        "hold": hold_lists(report, signature.reason, signature.retest) if signature.choice == "hold" else None,
        **findings(stored, inputs, history, rules, since),
    }
    readers = _report_readers(comparison, signature.by)
    for judge in record["judges"]:
        judge["could_see_reports"] = judge["name"].casefold() in readers
    reveals = comparison.reveals.order_by("id")
    record["holdout"]["reveals"] = [{"by": each.by, "at": moment_text(each.created_at)} for each in reveals]
    files = {POLICY: write_rules(rules), **stored.files(), **history.files()}
    files |= record_pages(record, stored, project, snapshot)
    record["sha256"] = signed_hashes(files)
    files[RECORD] = write_json(record)
    return files[RECORD], *seal(files)


def _report_readers(comparison: Comparison, signer: str) -> set[str]:
    """Today's leads, and anyone who has done what only a lead can: roles keep no history."""
    project = comparison.project
    leads = project.members.filter(role=Role.LEAD)
    names = {signer, *leads.values_list("user__username", flat=True), *leads.values_list("reviewer__name", flat=True)}
    names.update(project.comparisons.values_list("reveals__by", flat=True))
    for acts in (project.decisions, project.policies, project.imports.filter(kind="run")):
        names.update(acts.values_list("by", flat=True))
    return {name.casefold() for name in names if name}


def _release() -> str:
    try:
        return version("judging-workbench")
    except PackageNotFoundError:  # A checkout.
        return ""
