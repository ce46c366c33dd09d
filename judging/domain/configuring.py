"""Changing a project's settings, and everything that follows from them."""

from typing import Any

from judging.domain.content.contents import newest_snapshot
from judging.domain.locking import bump_revision, locked
from judging.domain.results.runs import resolve_again
from judging.domain.reviewing import rebinding
from judging.domain.reviewing.items import all_that_is_said, synchronise
from judging.domain.reviewing.snippets import collect_snippets
from judging.models import State
from workbench.accounts import audit
from workbench.accounts.models import Project
from workbench.errors import Refused

MATCHING = {"ignore_anchors", "equivalent_urls"}
REVIEWS = {"reviews", "critical_reviews", "extra_review_percent"}
AFFECT_ITEMS = {*MATCHING, *REVIEWS, "shown_fields"}


def scale_is_fixed(project: Project) -> bool:
    is_graded = project.items.filter(state__gt=State.STALE).exists()  # The usual answer, and far quicker to find.
    return is_graded or any(rows.filter(item__project=project).exists() for rows in all_that_is_said())


def changes(project: Project, settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if getattr(project, name) != value}


def configure(project: Project, **settings: Any) -> None:
    with locked(project):
        changed = set(changes(project, settings))
        if "rubric" in changed and len(settings["rubric"]) != len(project.rubric) and scale_is_fixed(project):
            raise Refused("The scale cannot change now that there are grades. Its labels can.")
        if changed:
            audit.note(project, None, "settings", _told(project, {name: settings[name] for name in sorted(changed)}))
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
        if changed & AFFECT_ITEMS:
            synchronise(project)
            bump_revision(project)


def _told(project: Project, changed: dict[str, Any]) -> str:
    """Long text is only named, and so is an address, which may hold a key."""
    plain = {name: value for name, value in changed.items() if name in {*REVIEWS, "name", "ignore_anchors"}}
    said = [audit.changes(vars(project), plain), *(name for name in changed if name not in plain)]
    return f"Changed {', '.join(filter(None, said))}."
