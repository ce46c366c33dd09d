"""The lead's page of snapshots, runs, pools and exports."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from judging.domain.results.runs import listed_runs
from judging.domain.reviewing import pooling
from judging.domain.status import blank_cards
from judging.views.actions import Done, all_stored, perform, stored
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Project, Role
from workbench.forms import refusals_on
from workbench.paging import way_back
from workbench.wording import count, some


class PoolForm(forms.Form):
    runs: forms.ModelMultipleChoiceField = forms.ModelMultipleChoiceField(
        None, error_messages={"required": "Choose the runs to pool."}
    )
    depth = forms.IntegerField(min_value=1, max_value=pooling.DEEPEST, initial=10)

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data)
        self.fields["runs"].queryset = project.runs.all()  # type: ignore[attr-defined]


@needs(Role.LEAD)
def data(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    form = PoolForm(project, request.POST or None)
    if form.is_valid():
        runs, depth = list(form.cleaned_data["runs"]), form.cleaned_data["depth"]
        with refusals_on(form):
            pooling.same_snapshot(runs)
            arguments, title = {"runs": [run.pk for run in runs], "depth": depth}, f"Pool {some(map(str, runs))}"
            return perform(request, member, _open_pool, arguments, title=title, adding=pooling.most_items(runs, depth))
    runs = list(listed_runs(project))
    context = {
        "form": form,
        "runs": runs,
        "ticked": {run.pk for run in runs[:2]} if not project.pools.exists() else set(),
        "snapshots": project.snapshots.order_by("-id"),
        "tasks": project.tasks.filter(retired=False).count(),
        "pack": project.packs.last(),
        "pools": project.pools.prefetch_related("runs").order_by("-is_open", "-id"),
        "blank_cards": blank_cards(project),
    }
    return render(request, "judging/data.html", context)


@needs(Role.LEAD)
@require_POST
def toggle_pool(request: HttpRequest, member: Member, pool_id: int) -> HttpResponse:
    pool = get_object_or_404(member.project.pools, pk=pool_id)
    is_open = "open" in request.POST
    title = "Open a pool again" if is_open else "Close a pool"
    onward = way_back(request) or reverse("data", args=[member.project.slug])
    return perform(request, member, _set_open, {"pool": pool.pk, "is_open": is_open, "onward": onward}, title=title)


def _set_open(project: Project, pool: int, is_open: bool, onward: str) -> Done:
    pooling.set_open(stored(project.pools, pool), is_open)
    return Done(onward, "The pool is open again." if is_open else "The pool is closed. Its grades stay.")


def _open_pool(project: Project, runs: list[int], depth: int) -> Done:
    _, new = pooling.open_pool(project, all_stored(project.runs, runs), depth)
    return Done(reverse("project", args=[project.slug]), f"Pooled: {count(new, 'new item')} to judge.")
