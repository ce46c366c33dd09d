"""Changing a project's settings, and everything that follows from them."""

from typing import Any

from judging.domain import rebinding
from judging.domain.contents import newest_snapshot
from judging.domain.items import all_that_is_said, synchronise
from judging.domain.locking import bump_revision, locked
from judging.domain.runs import resolve_again
from judging.domain.snippets import collect_snippets
from workbench.accounts.models import Project
from workbench.errors import Refused

MATCHING = {"ignore_anchors", "equivalent_urls"}
REVIEWS = {"reviews", "critical_reviews", "extra_review_percent"}


def scale_is_fixed(project: Project) -> bool:
    return any(rows.filter(item__project=project).exists() for rows in all_that_is_said())


def configure(project: Project, **settings: Any) -> None:
    with locked(project):
        changed = {name for name, value in settings.items() if getattr(project, name) != value}
        if "rubric" in changed and len(settings["rubric"]) != len(project.rubric) and scale_is_fixed(project):
            raise Refused("The scale cannot change now that there are grades. Its labels can.")
        for name in changed:
            setattr(project, name, settings[name])
        project.save(update_fields=changed)
        if changed & MATCHING:
            resolve_again(project, project.runs.all())
            rebinding.bind_unfrozen(project, newest_snapshot(project))
            for pool in project.pools.filter(is_open=True):
                collect_snippets(project, pool.runs.all(), pool.depth)
        if "shown_fields" in changed:
            rebinding.digest_again(project)
        if changed & {*MATCHING, *REVIEWS, "shown_fields"}:
            synchronise(project)
            bump_revision(project)
