"""Where a project stands."""

from typing import Any

from django.db.models import Q

from judging.domain.content.contents import newest_snapshot
from judging.domain.reviewing.agreement import Agreement
from judging.domain.reviewing.model_agreement import model_agreements
from judging.domain.reviewing.progress import overall
from judging.models import Content, Judgment, State
from workbench.accounts.models import Project


def status(project: Project) -> dict[str, Any]:
    snapshot, items = newest_snapshot(project), overall(project)
    queries = list(project.tasks.filter(retired=False).values_list("queries", flat=True))
    judgments = Judgment.objects.filter(reviewer__project=project, reviewer__set_aside=False, current=True)
    return {
        "documents": snapshot.size if snapshot else 0,
        "tasks": len(queries),
        "queries": sum(map(len, queries)),
        "judgments": judgments.filter(grade__isnull=False).count(),
        "items": {"total": items.total} | {state.label: items.counts[state] for state in State},
        "agreement": {"alpha": Agreement.of(project).alpha},
        "models": [each.figures() for each in model_agreements(project)],
        "revision": project.revision,
    }


def blank_cards(project: Project) -> str:
    """What to supply, if some queued cards would show a reviewer nothing but an ID."""
    no_link = Q(destination__url="") & ~Q(destination__doc__istartswith="http")
    unfrozen = project.items.filter(queued=True, wanted__gt=0, digest=Content.UNFROZEN)
    if project.link_template or not (number := unfrozen.exists() and unfrozen.filter(no_link).count()):
        return ""
    return (
        f"Reviewers would have no text and no link for {number:,} of the items. Import a corpus that holds them, "
        "add a 'url' column to the runs, or set a link template in the project's settings."
    )
