"""The lead's page of snapshots, runs, pools and exports."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from judging.domain import pooling
from judging.domain.runs import listed_runs
from judging.domain.status import blank_cards
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Project, Role
from workbench.forms import refusals_on
from workbench.wording import count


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
        with refusals_on(form):
            _, new = pooling.open_pool(project, list(form.cleaned_data["runs"]), form.cleaned_data["depth"])
            messages.success(request, f"Pooled: {count(new, 'new item')} to judge.")
            return redirect("project", project.slug)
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
    pooling.set_open(pool, "open" in request.POST)
    messages.success(request, "The pool is open again." if pool.is_open else "The pool is closed. Its grades stay.")
    return redirect("data", member.project.slug)
