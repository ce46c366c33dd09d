"""One item as an editor sees it: the page, everything said of it, and the four ways to decide."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from judging.domain.reviewing import disputes
from judging.domain.reviewing.cards import card_of
from judging.domain.reviewing.history import histories
from judging.domain.reviewing.reviewers import reviewer_of
from judging.domain.tasks.splitting import split_task
from judging.models import Item, Reviewer, Snippet
from judging.models.task import CONDITIONS
from judging.views import answers
from judging.views.disputes import edits, filtered
from judging.views.rulings import InterpretationsForm, ReviewForm, RulingForm, reason_field, seen_in
from judging.views.task_forms import ConditionsForm
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Role
from workbench.errors import Refused
from workbench.forms import refusals_on
from workbench.paging import way_back

OUTCOMES: dict[str, tuple[Any, Callable[..., None], str]] = {
    "rule": (RulingForm, disputes.rule, "Ruled on"),
    "readings": (InterpretationsForm, disputes.record_interpretations, "Recorded the interpretations of"),
    "review": (ReviewForm, disputes.ask_for_review, "Asked for another review of"),
}
MOST_PARTS = 4
LOOK_AHEAD = 2000  # How far down a queue the item after this one is sought.


@edits
def item(request: HttpRequest, member: Member, key: str) -> HttpResponse:
    project, editor = member.project, reviewer_of(member)
    found = get_object_or_404(project.items, key=key)
    neighbours = _neighbours(request, editor, found)
    posted, status = request.POST.get("outcome"), 200
    shown = {name: form(project, request.POST if name == posted else None) for name, (form, _, _) in OUTCOMES.items()}
    if posted in OUTCOMES:
        form, (_, decide, done), status = shown[posted], OUTCOMES[posted], 400
        if form.is_valid():
            try:
                decide(editor, seen_in([f"{key}:{request.POST.get('seen')}"]), **form.ruling())
            except Refused as error:
                form.add_error(None, str(error))
                status = 409 if isinstance(error, disputes.Conflict) else 400
            else:
                messages.success(request, f"{done} {found.destination}.")
                return redirect(neighbours["next"] or neighbours["list"])
        found.refresh_from_db()
    misleading = Snippet.objects.filter(task=found.task, destination=found.destination, misleading=True)
    context = {
        "card": card_of(project, found),
        "item": found,
        "history": histories(editor, [found])[found.pk],
        "misleading": misleading.order_by("key").values_list("text", flat=True),
        "forms": shown,
        "neighbours": neighbours,
        **answers.controls(project),
    }
    return answers.allowing_images(render(request, "judging/item.html", context, status=status), project)


def _neighbours(request: HttpRequest, editor: Reviewer, found: Item) -> dict[str, str]:
    if back := way_back(request):
        return {"previous": "", "next": "", "list": back}
    slug, query = editor.project.slug, f"?{request.GET.urlencode()}" * bool(request.GET)
    keys = list(filtered(request, editor).values_list("key", flat=True)[:LOOK_AHEAD])
    links = {"previous": "", "next": "", "list": reverse("disputes", args=[slug]) + query}
    if found.key in keys:
        at = keys.index(found.key)
        for name, other in (("previous", at - 1), ("next", at + 1)):
            if 0 <= other < len(keys):
                links[name] = reverse("item", args=[slug, keys[other]]) + query
    return links


class SplitForm(forms.Form):
    heir = forms.TypedChoiceField(label="The undisputed grades go to", coerce=int)
    reason = reason_field()

    def __init__(self, data: Any, parts: int) -> None:
        super().__init__(data)
        self.fields["heir"].choices = [(at, f"New task {at + 1}") for at in range(parts)]  # type: ignore[attr-defined]


@edits
def split(request: HttpRequest, member: Member, key: str) -> HttpResponse:
    project, editor = member.project, reviewer_of(member)
    found = get_object_or_404(project.items, key=key)
    number = {str(n): n for n in range(2, MOST_PARTS + 1)}.get(request.GET.get("parts", ""), 2)
    initial = found.task.values((*CONDITIONS, "queries"))
    parts = [
        ConditionsForm(
            request.POST or None, prefix=f"part{at}", initial=initial | {"case_id": f"{found.task.case_id}-{at + 1}"}
        )
        for at in range(number)
    ]
    form = SplitForm(request.POST or None, number)
    if all([each.is_valid() for each in (form, *parts)]):  # noqa: C419 - every form must show its errors
        with refusals_on(form):
            seen = seen_in([f"{key}:{request.POST.get('seen')}"])
            split_task(editor, seen, parts=[part.record() for part in parts], **form.cleaned_data)
            messages.success(request, f"Split '{found.task.case_id}'. The new tasks' open items await judging.")
            if any(part.record().queries != found.task.queries or part.reader() != found.task.reader for part in parts):
                messages.warning(
                    request, "A task whose queries or reader conditions changed needs new runs from a lead."
                )
            return redirect("disputes", project.slug)
        found.refresh_from_db()
    context = {"item": found, "parts": parts, "form": form, "more": number < MOST_PARTS and number + 1}
    return render(request, "judging/split.html", context | {"history": histories(editor, [found])[found.pk]})


@needs(Role.LEAD)
@require_POST
def check(request: HttpRequest, member: Member, key: str) -> HttpResponse:
    found = get_object_or_404(member.project.items, key=key)
    try:
        disputes.set_check(member.project, found.key, "is_check" in request.POST)
    except Refused as error:
        messages.error(request, str(error))
    return redirect("item", member.project.slug, key)
