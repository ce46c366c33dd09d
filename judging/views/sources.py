"""Saving a source, and freezing it."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from judging.connectors.sources import SOURCES
from judging.domain.snapshots import sources
from judging.domain.snapshots.corpus_options import check_selector
from judging.models import SnapshotSource
from judging.views.connections import connection_form, save_form
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Role
from workbench.forms import refusals_on


@needs(Role.LEAD)
def new(request: HttpRequest, member: Member, source_kind: str) -> HttpResponse:
    if source_kind not in SOURCES:
        raise Http404
    return _edit(request, member, SnapshotSource(project=member.project, kind=source_kind))


@needs(Role.LEAD)
def edit(request: HttpRequest, member: Member, source_id: int) -> HttpResponse:
    saved = get_object_or_404(member.project.sources, pk=source_id)
    if request.POST.get("do") == "delete":
        saved.delete()
        messages.success(request, f"Deleted the source '{saved.name}'. Its snapshots stay.")
        return redirect("snapshots", member.project.slug)
    return _edit(request, member, saved)


def _edit(request: HttpRequest, member: Member, saved: SnapshotSource) -> HttpResponse:
    kind, name = SOURCES[saved.kind], saved.name
    form = connection_form(saved, kind, request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            check_selector(form.cleaned_data["selector"])
            for note in save_form(saved, kind, form):
                messages.info(request, note)
            if request.POST.get("do") == "freeze":
                return _start(member, saved)
            messages.success(request, f"Saved the source '{saved.name}'.")
            return redirect("snapshots", member.project.slug)
    context = {"form": form, "name": name, "label": kind.label, "about": kind.about, "by_operator": saved.by_operator}
    return render(request, "judging/snapshots/source.html", context)


@needs(Role.LEAD)
@require_POST
def freeze(request: HttpRequest, member: Member, source_id: int) -> HttpResponse:
    return _start(member, get_object_or_404(member.project.sources, pk=source_id))


def _start(member: Member, saved: SnapshotSource) -> HttpResponse:
    slug = member.project.slug
    job = sources.start_freezing(saved, "", by=member.user.username, onward=reverse("snapshots", args=[slug]))
    return redirect("job", slug, job.pk)
