"""A project's policy and its versions."""

from collections.abc import Mapping
from typing import Any, BinaryIO

from evaluation.models import Policy
from evaluation.scoring.rules import Rules
from judging.domain.locking import locked
from judging.domain.outcome import Outcome
from judging.domain.reviewing.pooling import DEEPEST
from judging.formats.policy import read_policy
from judging.formats.source import opened
from workbench.accounts import audit
from workbench.accounts.models import Project
from workbench.errors import BadFile, Refused
from workbench.wording import count


def rules_of(policy: Policy) -> Rules:
    """The scale may have shrunk since the policy was written, while nothing was graded."""
    top = policy.project.top
    return Rules.parse(policy.settings | {"threshold": min(policy.settings["threshold"], top)}, top)


def current_rules(project: Project) -> Rules:
    policy = project.policies.last()
    return rules_of(policy) if policy else Rules.parse({}, project.top)


def current_policy(project: Project) -> Policy:
    """The newest version. A project that has written none gets the defaults as its first."""
    with locked(project):
        return project.policies.last() or _add_version(project, None, current_rules(project))


def _add_version(project: Project, last: Policy | None, rules: Rules, by: str = "") -> Policy:
    policy = project.policies.create(version=last.version + 1 if last else 1, settings=rules.as_dict(), by=by)
    changes = audit.changes(last.settings if last else Rules.parse({}, project.top).as_dict(), policy.settings)
    said = changes if last else f"the defaults, with {changes}" if changes else "the defaults"
    audit.note(project, by, "policy", f"Stored policy {policy.version}: {said}.")
    return policy


def find_policy(project: Project, version: str) -> Policy:
    policies = {str(policy.version): policy for policy in project.policies.all()}
    if version == "latest":
        return current_policy(project)
    if version not in policies:
        raise Refused(f"There is no policy version '{version}'. Choose from {', '.join(['latest', *policies])}.")
    return policies[version]


def check_version(project: Project, version: str) -> None:
    """Call it before a comparison begins, since a typing error must not fix its policy."""
    if version not in ("", "latest"):
        find_policy(project, version)


def set_policy(project: Project, settings: Mapping[str, Any], by: str = "") -> Outcome:
    with locked(project):
        rules, last = Rules.parse(settings, project.top), project.policies.last()
        if rules.window > DEEPEST:
            raise Refused(f"The window would be {rules.window:,} deep, and a pool is at most {DEEPEST:,}.")
        if last and last.settings == rules.as_dict():
            return Outcome(f"Policy {last.version} already says this. Nothing changed.", changed=False)
        policy = _add_version(project, last, rules, by)
    outcome = Outcome(f"Policy {policy.version}: {rules.headline} with a window of {rules.window}.")
    if begun := project.comparisons.count():
        outcome.notes.append(
            f"It is for new comparisons. {count(begun, 'earlier one')} will keep the policy they began under."
        )
    return outcome


def import_policy(project: Project, name: str, stream: BinaryIO, by: str = "") -> Outcome:
    with opened(name, stream) as source:
        settings = read_policy(source)
        try:
            return set_policy(project, settings, by)
        except Refused as error:
            raise BadFile(str(error)) from error
