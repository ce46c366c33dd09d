"""The names that judgments are made under, and what a lead may set for each."""

from collections.abc import Iterable

from judging.domain.locking import bump_revision, locked
from judging.domain.reviewing.ledger import restate
from judging.domain.reviewing.snippets import restate_snippet
from judging.models import Finished, Reviewer, Snippet
from workbench.accounts.models import Member, Project

IMPORTED = "imported"


def reviewers_named(project: Project, names: Iterable[str]) -> dict[str, Reviewer]:
    """A reviewer for each name, created if new. Letter case makes no difference."""
    found = {}
    for name in dict.fromkeys(names):
        found[name], _ = project.reviewers.get_or_create(folded_name=name.casefold(), defaults={"name": name})
    return found


def reviewer_of(member: Member) -> Reviewer:
    try:
        reviewer = member.reviewer
    except Reviewer.DoesNotExist:
        name = member.user.username
        # Two accounts can differ in a way that case folding loses, as "Strasse" and "Straße" do.
        if member.project.reviewers.filter(folded_name=name.casefold(), member__isnull=False).exclude(member=member):
            name = f"{name} ({member.user_id})"
        reviewer = reviewers_named(member.project, [name])[name]
        reviewer.member = member
        reviewer.save(update_fields=["member"])
    reviewer.project = member.project
    return reviewer


def assign(reviewer: Reviewer, *, groups: list[str], locales: list[str]) -> None:
    with locked(reviewer.project):
        reviewer.groups, reviewer.locales = groups, locales
        reviewer.save(update_fields=["groups", "locales"])
        reviewer.claims.all().delete()
        Finished.objects.filter(reviewer=reviewer).delete()


def set_aside(reviewer: Reviewer, aside: bool) -> None:
    """Stop counting a reviewer's judgments, or count them again. None is erased."""
    with locked(reviewer.project):
        reviewer.set_aside = aside
        reviewer.save(update_fields=["set_aside"])
        reviewer.claims.all().delete()
        restate(list(reviewer.judgments.values_list("item__task", flat=True).distinct()))
        for snippet in Snippet.objects.filter(checks__reviewer=reviewer).distinct():
            restate_snippet(snippet)
        bump_revision(reviewer.project)
