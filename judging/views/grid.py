"""All of a task's items side by side, as blind as one at a time."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from judging.domain.reviewing import queue
from judging.domain.reviewing.cards import brief_of
from judging.domain.reviewing.grid_cards import MOST_TILES, tiles_of
from judging.domain.reviewing.reviewers import reviewer_of
from judging.views import answers
from judging.views.judge import judges
from workbench.accounts.models import Member
from workbench.errors import Refused


@judges
def next_grid(request: HttpRequest, member: Member) -> HttpResponse:
    """The grid of the next task that has something for this reviewer."""
    reviewer, after = reviewer_of(member), request.GET.get("after", "")
    held = list(queue.held_by(reviewer).values_list("key", "task"))
    passed = max((at + 1 for at, (_, task) in enumerate(held) if str(task) == after), default=0)
    upcoming = queue.next_items(reviewer, most=1, besides=[key for key, _ in held[:passed]])
    slug = member.project.slug
    return redirect("grid", slug, upcoming[0].task_id) if upcoming else redirect("judge", slug)


@judges
def grid(request: HttpRequest, member: Member, task_id: int) -> HttpResponse:
    project, reviewer = member.project, reviewer_of(member)
    task = get_object_or_404(project.tasks, pk=task_id, retired=False)
    if request.method == "POST":
        try:
            answers.save(reviewer, request.POST)
        except Refused as error:
            messages.error(request, str(error))
        return redirect("grid", project.slug, task.pk)
    tiles = tiles_of(reviewer, task)
    context = {
        "task": brief_of(task),
        "tiles": [(tile, answers.given(tile.own, tile.own_flag_stands) if tile.own else None) for tile in tiles],
        "more": sum(not tile.own for tile in tiles) >= MOST_TILES,
    }
    return answers.allowing_images(render(request, "judging/grid.html", context | answers.controls(project)), project)
