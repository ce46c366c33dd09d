"""Asking for two holdout tasks after a fix, and writing them."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from judging.domain.reviewing.cards import brief_of
from judging.domain.tasks.follow_ups import ask_for_tasks, requests_for, take_back, write_tasks, writers_for
from judging.views.disputes import edits
from judging.views.draft_forms import AskForm, WriteForm
from judging.views.drafting import posted_id
from judging.views.judge import judges
from judging.views.uploads import announce
from workbench.accounts.models import Member
from workbench.forms import refusals_on


@edits
def ask(request: HttpRequest, member: Member, task_id: int) -> HttpResponse:
    task = get_object_or_404(member.project.tasks, pk=task_id, retired=False)
    if taken_back := request.POST.get("take_back"):
        if take_back(task, posted_id(taken_back)):
            messages.success(request, "The request is taken back.")
        return redirect(request.path)
    form = AskForm(writers := writers_for(member), request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            announce(request, ask_for_tasks(member, task, **form.cleaned_data))
            return redirect(request.path)
    requests = task.requests.select_related("writer__user")
    context = {"task": task, "form": form, "alone": member in writers, "requests": requests}
    return render(request, "judging/drafting/ask.html", context)


@judges
def write(request: HttpRequest, member: Member) -> HttpResponse:
    """A reviewer may open this, so it shows a task's brief and never speaks of marks."""
    waiting = requests_for(member)
    if named := request.POST.get("request") or request.GET.get("request"):
        waiting = waiting.filter(pk=posted_id(named))
    if not (asked := waiting.first()):
        return render(request, "judging/drafting/write.html")
    form = WriteForm(request.POST or None, initial={"reworded_acceptance": asked.task.acceptance})
    if form.is_valid():
        with refusals_on(form):
            write_tasks(asked, form.need("reworded"), form.need("untouched"))
            messages.success(request, "Both tasks are added. Please keep their wording to yourself.")
            return redirect("project", member.project.slug)
    context = {"form": form, "task": brief_of(asked.task), "number": asked.pk, "by": asked.by, "note": asked.note}
    return render(request, "judging/drafting/write.html", context)
