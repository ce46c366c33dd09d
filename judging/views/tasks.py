"""The pack: listing and editing tasks, and adding known answers to them."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from judging.domain.locking import locked
from judging.domain.reviewing.disputes import LIVE, Conflict
from judging.domain.reviewing.known_answers import add_known_answer, search_snapshot
from judging.domain.reviewing.shared_tasks import shared_tasks
from judging.domain.tasks.packs import Grades, GradesAtStake, change_pack, current_tasks, new_case_id
from judging.domain.tasks.product_versions import retire_version, versions_in_use
from judging.domain.tasks.samples import origins, stands_for
from judging.models import Task
from judging.models.task import DETAILS
from judging.views.disputes import edits
from judging.views.task_forms import KnownAnswerForm, TaskForm, VersionForm
from judging.views.uploads import announce
from workbench.accounts.models import Member
from workbench.errors import Refused
from workbench.forms import refusals_on
from workbench.paging import page_of, search_text
from workbench.wording import count

SHOWN: dict[str, tuple[str, Callable[[Task], bool]]] = {
    "": ("Every task", lambda task: not task.retired),
    "critical": ("Critical", lambda task: task.critical and not task.retired),
    "holdout": ("Holdout", lambda task: task.holdout and not task.retired),
    "bare": ("No acceptance condition", lambda task: not task.acceptance and not task.retired),
    "retired": ("Retired", lambda task: task.retired),
}


@edits
def tasks(request: HttpRequest, member: Member) -> HttpResponse:
    words, (_, shown) = search_text(request).casefold().split(), SHOWN.get(request.GET.get("show", ""), SHOWN[""])
    found = [
        task
        for task in shared_tasks(member.project)
        if shown(task)
        and all(
            word in " ".join([task.case_id, task.acceptance, *task.queries, *task.groups]).casefold() for word in words
        )
    ]
    context = {
        "page": page_of(request, found),
        "shows": [(value, label) for value, (label, _) in SHOWN.items()],
        "packs": member.project.packs.order_by("-number")[:20],
        "origins": origins(member.project),
        "has_versions": bool(versions_in_use(member.project)),
    }
    return render(request, "judging/tasks.html", context)


@edits
def edit(request: HttpRequest, member: Member, task_id: int | None = None) -> HttpResponse:
    project = member.project
    task = get_object_or_404(project.tasks, pk=task_id) if task_id is not None else None
    initial = TaskForm.initial_for(task.values(("case_id", *DETAILS))) if task else {}
    form, asking = TaskForm(request.POST or None, initial=initial), bool(request.POST.get("grades"))
    form.fields["case_id"].disabled = bool(task)
    form.fields["queries"].widget.attrs["autofocus"] = not task
    if form.is_valid():
        try:
            saved = _save(member, task, form, request.POST.get("seen", ""))
        except Refused as error:
            form.add_error(None, str(error))
            asking = asking or isinstance(error, GradesAtStake)
        else:
            messages.success(request, saved)
            return redirect("new-task" if "another" in request.POST else "tasks", project.slug)
    context: dict[str, Any] = {"task": task, "form": form, "asking": asking}
    if task:
        items = task.items.all() if task.retired else task.items.filter(LIVE)
        listed = items.select_related("destination", "document").defer("document__text", "document__html")
        context |= {"page": page_of(request, listed.order_by("key")), "seen": task.versions.count()}
        context |= {"has_logs": project.logs.exists(), "stands_for": stands_for(project).get(task.pk)}
    return render(request, "judging/task.html", context)


def _save(member: Member, task: Task | None, form: TaskForm, seen: str) -> str:
    project, record, grades = member.project, form.record(), form.cleaned_data["grades"]
    with locked(project):
        if task is None:
            return _add(member, form)
        if seen != str(task.versions.count()):
            raise Conflict("Someone changed this task while you were editing it. Saving again replaces their change.")
        return change_pack(
            project, [record], grades=Grades(grades) if grades else None, by=member.user.username
        ).summary


def _add(member: Member, form: TaskForm) -> str:
    project, record = member.project, form.record()
    taken, current = set(project.tasks.values_list("case_id", flat=True)), current_tasks(project)
    if record.case_id in taken:
        raise Refused(f"There is already a task '{record.case_id}'.")
    if not record.case_id:
        query = record.queries[0]
        if twin := next((each for each in current if query in each.queries and each.reader == form.reader()), None):
            raise Refused(f"Task '{twin.case_id}' has this query for the same reader. To add another, give it an ID.")
        record.case_id = new_case_id(query, taken)
    change_pack(project, [record], by=member.user.username)
    return f"Added '{record.case_id}'. That makes {count(len(current) + 1, 'task')}."


@edits
@require_POST
def retire(request: HttpRequest, member: Member, task_id: int) -> HttpResponse:
    task = get_object_or_404(member.project.tasks, pk=task_id)
    change_pack(member.project, [], retire=[task.case_id], by=member.user.username)
    messages.success(request, f"Retired '{task.case_id}'. Its grades are kept, and saving it again brings it back.")
    return redirect("tasks", member.project.slug)


@edits
def versions(request: HttpRequest, member: Member) -> HttpResponse:
    in_use = versions_in_use(member.project)
    form = VersionForm(in_use, request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            version, successor = form.cleaned_data["version"], form.cleaned_data["successor"]
            announce(request, retire_version(member.project, version, successor, by=member.user.username))
            return redirect("tasks", member.project.slug)
    return render(request, "judging/versions.html", {"form": form, "in_use": in_use})


@edits
def answers(request: HttpRequest, member: Member, task_id: int) -> HttpResponse:
    project = member.project
    task = get_object_or_404(project.tasks, pk=task_id, retired=False)
    form = KnownAnswerForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            add_known_answer(task, form.hit(), member.user.username)
            messages.success(request, "Added. It is judged like any other item.")
            return redirect(request.get_full_path())
    context = {
        "task": task,
        "form": form,
        "has_snapshot": project.snapshots.exists(),
        "found": search_snapshot(project, search_text(request)),
        "known": task.known_answers.exclude(by="").select_related("destination").order_by("id"),
    }
    return render(request, "judging/known_answers.html", context)
