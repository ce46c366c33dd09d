"""Listing, browsing and comparing snapshots."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from judging.connectors.sources import SOURCES
from judging.domain.content import searching
from judging.domain.content.display import body_of
from judging.domain.content.pages import Page
from judging.domain.reviewing.cards import live_url
from judging.domain.snapshots import differences
from judging.domain.snapshots.sources import last_job
from judging.models import Destination, Document
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Role
from workbench.paging import page_of, search_text

KINDS = (differences.CHANGED, differences.ADDED, differences.REMOVED)


@needs(Role.LEAD)
def snapshots(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    context = {
        "page": page_of(request, project.snapshots.order_by("-id"), 20),
        "first": project.snapshots.first(),
        "sources": [(each, SOURCES[each.kind].label, last_job(each)) for each in project.sources.order_by("name")],
        "kinds": [(kind.kind, kind.label, kind.about) for kind in SOURCES.values()],
    }
    return render(request, "judging/snapshots/list.html", context)


@needs(Role.LEAD)
def snapshot(request: HttpRequest, member: Member, snapshot_id: int) -> HttpResponse:
    found, text = get_object_or_404(member.project.snapshots, pk=snapshot_id), search_text(request)
    page = page_of(request, searching.search(found, text), 30)
    context = {"snapshot": found, "page": page, "matches": searching.matches(list(page), text)}
    return render(request, "judging/snapshots/snapshot.html", context)


@needs(Role.LEAD)
def document(request: HttpRequest, member: Member, snapshot_id: int, document_id: int) -> HttpResponse:
    project, anchor = member.project, search_text(request, "anchor")
    holder = get_object_or_404(project.snapshots, pk=snapshot_id)
    found = get_object_or_404(Document, pk=document_id, entries__snapshot=holder)
    context = {
        "snapshot": holder,
        "document": found,
        "anchor": anchor,
        "body": body_of(
            found, anchor, project.image_hosts, most=len(found.html) * 2 if anchor and found.html else None
        ),
        "sections": Page(found.html).outline() if found.html else [],
        "live_url": live_url(project, Destination(doc=found.doc, anchor=anchor), found),
    }
    return render(request, "judging/snapshots/document.html", context)


@needs(Role.LEAD)
def compare(request: HttpRequest, member: Member, snapshot_id: int) -> HttpResponse:
    project = member.project
    later = get_object_or_404(project.snapshots, pk=snapshot_id)
    others = list(project.snapshots.exclude(pk=later.pk).order_by("-id"))
    chosen = (each for each in others if str(each.pk) == request.GET.get("with"))
    earlier = next(chosen, None) or min(others, key=lambda each: (each.pk > later.pk, -each.pk), default=None)
    context: dict[str, object] = {"later": later, "earlier": earlier, "others": others}
    if earlier:
        found = differences.compare(project, earlier, later)
        show = request.GET.get("show")
        page = page_of(request, [row for row in found.rows if show not in KINDS or row.kind == show], 20)
        context |= {
            "found": found,
            "counts": {kind: found.count(kind) for kind in KINDS},
            "stale": found.grades(differences.CHANGED),
            "lost": found.grades(differences.REMOVED),
            "page": page,
            "rows": differences.describe(project, list(page)),
        }
    return render(request, "judging/snapshots/differences.html", context)
