"""A project's first page: what this member can do next."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from judging.domain.reviewing import disputes, waiting
from judging.domain.reviewing.history import MOST_ASKED, reasons_wanted
from judging.domain.reviewing.progress import overall
from judging.domain.reviewing.queue import WANTED
from judging.domain.reviewing.reviewers import reviewer_of
from judging.domain.reviewing.snippets import to_check
from judging.domain.status import blank_cards
from judging.domain.tasks.follow_ups import requests_for
from judging.views.judge import judges
from workbench.accounts.models import Member

MOST_COUNTED = 2000


@judges
def home(request: HttpRequest, member: Member) -> HttpResponse:
    project, reviewer = member.project, reviewer_of(member)
    context: dict[str, Any] = {
        "left": waiting.left_for(reviewer, most=MOST_COUNTED + 1),
        "most_counted": MOST_COUNTED,
        "judged": reviewer.judgments.filter(current=True, grade__isnull=False).count(),
        "snippets_left": to_check(reviewer).count(),
        "reasons_wanted": reasons_wanted(reviewer).count(),
        "most_asked": MOST_ASKED,
        "asked": list(requests_for(member)),
    }
    if member.may_edit:
        context["tally"] = overall(project)
        context["queues"] = disputes.queue_sizes(project)
        context["has_tasks"] = project.tasks.filter(retired=False).exists()
        context["reviews_wanted"] = context["left"] or project.items.filter(WANTED).exists()
        context["bare_tasks"] = project.tasks.filter(retired=False, acceptance="").count()
    if member.may_lead:
        steps = {
            "corpus": project.snapshots.exists(),
            "pack": context["has_tasks"],
            "runs": project.runs.count() > 1,
            "pool": project.pools.exists(),
        }
        context |= {"steps": None if steps["runs"] and steps["pool"] else steps, "blank_cards": blank_cards(project)}
        context["newest_run"] = project.runs.only("project", "name", "version", "created_at").order_by("id").last()
        context["too_few_members"] = context["reviews_wanted"] and project.members.count() < project.reviews
    return render(request, "judging/home.html", context)
