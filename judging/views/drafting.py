"""From the logs to tasks: the draft, the sampling records, the logged queries and a task's spellings."""

from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from judging.domain.reviewing.shared_tasks import shared_tasks
from judging.domain.tasks.drafting import Draft, Drafter
from judging.domain.tasks.holdouts import draw_holdout
from judging.domain.tasks.logged_queries import all_searches, is_junk, log_names, owners, search_logged
from judging.domain.tasks.merging import join_tasks, merge_variants, proposals_for
from judging.domain.tasks.samples import origins
from judging.domain.tasks.sampling import pick, sample_log
from judging.views.disputes import edits
from judging.views.draft_forms import DraftForm, HoldoutForm
from judging.views.uploads import announce
from workbench.accounts.models import Member
from workbench.errors import Refused
from workbench.forms import refusals_on
from workbench.paging import page_of, search_text

SHOWN = {"": "Every query", "free": "In no task", "empty": "Found nothing"}


@edits
def draft(request: HttpRequest, member: Member) -> HttpResponse:
    project, form, do = member.project, DraftForm(request.POST or None), request.POST.get("do")
    context: dict[str, Any] = {"form": form, "logs": log_names(project)}
    if form.is_valid():
        with refusals_on(form):
            order = form.order()
            if do == "add":
                sampled = sample_log(project, order, by=member.user.username, seen=request.POST.get("seen", ""))
                if sampled.outcome.changed:
                    announce(request, sampled.outcome)
                    return redirect("tasks", project.slug)
                messages.warning(request, sampled.outcome.summary)
                drafter, found = sampled.drafter, sampled.draft
            else:
                found = (drafter := Drafter(project, replace(order, merge=do == "merge"))).draft()
            context |= _preview(drafter, found)
    return render(request, "judging/drafting/draft.html", context)


def _preview(drafter: Drafter, draft: Draft) -> dict[str, Any]:
    proposals = drafter.proposals(draft)
    in_turn = iter(proposals)
    return {
        "draft": draft,
        "groups": [(group.sample, [(task, next(in_turn)) for task in group.tasks]) for group in draft.groups],
        "has_slight": any(each.difference.is_slight and not each.merged for offered in proposals for each in offered),
    }


@edits
def samples(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    tasks = project.tasks.filter(retired=False)
    total, sealed = tasks.count(), tasks.filter(holdout=True).count()
    form = HoldoutForm(request.POST or None, initial={"size": max(sealed, round(total / 5), 1)})
    if form.is_valid():
        with refusals_on(form):
            announce(request, draw_holdout(project, **form.cleaned_data, by=member.user.username))
            return redirect("samples", project.slug)
    page = page_of(request, project.samples.select_related("pack").order_by("-id"))
    context = {"form": form, "total": total, "sealed": sealed, "origins": origins(project), "page": page}
    return render(request, "judging/drafting/samples.html", context)


@edits
def logged_queries(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        logged = get_object_or_404(project.logged_queries, pk=posted_id(request.POST.get("query", "")))
        task, outcome = pick(logged, by=member.user.username)
        announce(request, outcome)
        return redirect("task", project.slug, task.pk)
    show, owned = request.GET.get("show"), owners(shared_tasks(project))
    rows = search_logged(project, search_text(request), without=owned if show == "free" else (), empty=show == "empty")
    page, searches = page_of(request, rows), all_searches(project)
    context = {
        "page": page,
        "rows": [
            (row, searches and row.searches / searches, owned.get(row.folded), is_junk(row.folded)) for row in page
        ],
        "shows": SHOWN.items(),
        "has_logs": project.logs.exists(),
    }
    return render(request, "judging/drafting/logged_queries.html", context)


def posted_id(text: str) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) < 18):
        raise Http404
    return int(text)


@edits
def spellings(request: HttpRequest, member: Member, task_id: int) -> HttpResponse:
    task = get_object_or_404(member.project.tasks, pk=task_id, retired=False)
    if request.method == "POST":
        try:
            texts = [merge.partition("\t")[2].replace("\0", "") for merge in request.POST.getlist("merge")]
            announce(request, merge_variants(task, texts, by=member.user.username))
            return redirect("task", member.project.slug, task.pk)
        except Refused as error:
            messages.error(request, str(error))
    return render(request, "judging/drafting/spellings.html", {"task": task, "proposals": proposals_for(task)})


@edits
@require_POST
def join(request: HttpRequest, member: Member) -> HttpResponse:
    kept, _, other = request.POST.get("pair", "").partition(" ")
    tasks = [get_object_or_404(member.project.tasks, pk=posted_id(each)) for each in (kept, other)]
    try:
        announce(request, join_tasks(*tasks, by=member.user.username))
    except Refused as error:
        messages.error(request, str(error))
    return redirect("pack-health", member.project.slug)
