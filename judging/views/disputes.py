"""The editors' queues, with rulings in bulk."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from judging.domain.reviewing import disputes as deciding
from judging.domain.reviewing.history import about, histories
from judging.domain.reviewing.model_agreement import ModelAgreement, has_suggestions, model_agreements
from judging.domain.reviewing.reviewers import reviewer_of
from judging.domain.reviewing.shared_tasks import shared_tasks
from judging.models import Item, Reviewer
from judging.views import answers
from judging.views.rulings import RulingForm, seen_in
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Role
from workbench.forms import refusals_on
from workbench.paging import page_of, search_text
from workbench.wording import count

edits = needs(Role.EDITOR, related=("reviewer",))


def queue_name(request: HttpRequest) -> str:
    name = request.GET.get("queue", "")
    return name if name in deciding.QUEUES else "disputed"


def filtered(request: HttpRequest, editor: Reviewer, models: list[ModelAgreement] | None = None) -> QuerySet[Item]:
    """The queue that the address names, narrowed by its filters."""
    items = deciding.in_queue(editor.project, queue_name(request), models)
    for word in search_text(request).split()[:8]:
        items = items.filter(about(editor, word))
    if group := search_text(request, "group"):
        items = items.filter(task__in=[task.pk for task in shared_tasks(editor.project) if group in task.groups])
    if name := search_text(request, "reviewer"):
        items = items.filter(
            judgments__current=True, judgments__reviewer__in=editor.project.reviewers.filter(name=name)
        )
    return items


@edits
def disputes(request: HttpRequest, member: Member) -> HttpResponse:
    project, editor, name = member.project, reviewer_of(member), queue_name(request)
    form, chosen = RulingForm(project, request.POST or None), seen_in(request.POST.getlist("item"))
    if form.is_valid():
        with refusals_on(form):
            deciding.rule(editor, chosen, **form.ruling())
            messages.success(request, f"Ruled on {count(len(chosen), 'item')}.")
            return redirect(request.get_full_path())
    queue, sizes = deciding.QUEUES[name], deciding.queue_sizes(project)
    # Measuring the models reads every suggestion, so only their own tab does it, and only it shows their count.
    models = model_agreements(project) if name == deciding.DOUBTED else []
    items = filtered(request, editor, models).select_related("task", "destination", "document")
    page = page_of(request, items.defer("document__text", "document__html"))
    said = histories(editor, list(page), with_grades=queue.shows_grades)
    context = {
        "name": name,
        "queue": queue,
        "tabs": [(each, deciding.QUEUES[each].title, size) for each, size in sizes.items()],
        "has_models": name == deciding.DOUBTED or has_suggestions(project),
        "heeded": {each.model for each in models if each.least_gap},
        "page": page,
        "rows": [(item, said[item.pk]) for item in page],
        "chosen": chosen,
        "form": form,
        **answers.controls(project),
        "groups": sorted({group for task in shared_tasks(project) for group in task.groups}),
        "reviewers": project.reviewers.order_by("folded_name").values_list("name", flat=True),
    }
    return render(request, "judging/disputes.html", context)
