"""A project's rankers: their settings, a query to try, and starting captures."""

from copy import copy
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from judging.connectors.rankers import ENGINES
from judging.connectors.rankers.base import Engine
from judging.domain import connections
from judging.domain.captures import capturing
from judging.domain.captures import rankers as saved_rankers
from judging.formats.records import clean_query
from judging.models import Ranker
from judging.models.task import READER_CONDITIONS
from judging.views.connections import connection_form, entered, save_form
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Project, Role
from workbench.errors import Refused
from workbench.forms import refusals_on
from workbench.jobs import running


class CaptureForm(forms.Form):
    freeze = forms.BooleanField(
        label="Freeze the fields that the engines return",
        required=False,
        help_text="For a project with no corpus. Capture the rankers that you will compare together.",
    )

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data, initial={"freeze": True})
        problems = {"required": "Tick the rankers to capture."}
        self.fields["rankers"] = forms.ModelMultipleChoiceField(project.rankers.order_by("id"), error_messages=problems)


class QueryForm(forms.Form):
    query = forms.CharField(max_length=1000, widget=forms.TextInput({"dir": "auto"}))

    def __init__(self, data: Any) -> None:
        super().__init__(data, prefix="try", use_required_attribute=False)
        self.fields |= {name: forms.CharField(required=False, max_length=1000) for name in READER_CONDITIONS}

    def reader(self) -> dict[str, str]:
        return {name: self.cleaned_data[name] for name in READER_CONDITIONS if self.cleaned_data[name]}


@needs(Role.LEAD)
def rankers(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    form = CaptureForm(project, request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            wanted = [capturing.Wanted(each.pk, each.name) for each in form.cleaned_data["rankers"]]
            arguments = capturing.plan(project, wanted, freeze=form.cleaned_data["freeze"])
            about = {"title": capturing.title_of(wanted), "onward": reverse("reports", args=[project.slug])}
            job = running.start(project, capturing.capture, arguments, by=member.user.username, **about)
            return redirect("job", project.slug, job.pk)
    rows = []
    for ranker in project.rankers.order_by("id"):
        run = project.runs.filter(name=ranker.name).last()
        changed = run is not None and run.settings != saved_rankers.recorded_settings(ranker)
        rows.append((ranker, _described(saved_rankers.engine_of(ranker)), run, changed))
    context = {
        "form": form,
        "rows": rows,
        "can_freeze": not project.snapshots.filter(is_of_hits=False).exists()
        and any(not engine["searches_snapshot"] for _, engine, *_ in rows),
        "engines": [_described(engine) for engine in ENGINES.values() if not engine.operator_only],
    }
    return render(request, "judging/rankers/rankers.html", context)


def _described(engine: type[Engine]) -> dict[str, Any]:
    """A template would call the class."""
    names = ("kind", "label", "about", "has_weights", "operator_only", "searches_snapshot")
    return {name: getattr(engine, name) for name in names}


@needs(Role.LEAD)
def edit(request: HttpRequest, member: Member, ranker_id: int | None = None, engine: str = "") -> HttpResponse:
    project, action = member.project, request.POST.get("do")
    if ranker_id is not None:
        ranker = get_object_or_404(project.rankers, pk=ranker_id)
    elif engine in ENGINES and not ENGINES[engine].operator_only:
        ranker = _new_ranker(request, project, engine)
    else:
        raise Http404
    if action == "delete" and ranker.pk:
        ranker.delete()
        messages.success(request, f"Deleted '{ranker.name}'. Its runs stay.")
        return redirect("rankers", project.slug)

    kind, data = saved_rankers.engine_of(ranker), request.POST or None
    form, query = connection_form(ranker, kind, data), QueryForm(data if action == "try" else None)
    options = saved_rankers.Options(data, initial=vars(ranker))
    for unused in ("per_second", "at_once") if kind.searches_snapshot else ("sections",):
        del options.fields[unused]
    context = {"ranker": ranker, "engine": _described(kind), "form": form, "options": options, "query": query}
    if action == "try":
        context |= _tried(copy(ranker), kind, form, options, query)
    elif form.is_valid() and options.is_valid():
        with refusals_on(form):
            saved_rankers.set_options(ranker, options.cleaned_data)
            for note in save_form(ranker, kind, form):
                messages.warning(request, note)
            messages.success(request, f"Saved '{ranker.name}'.")
            return redirect("rankers", project.slug)
    # With htmx only the results are replaced, so that a typed credential stays in its box.
    return render(request, "judging/rankers/ranker.html" + "#results" * bool(request.htmx), context)  # type: ignore[attr-defined]


def _new_ranker(request: HttpRequest, project: Project, engine: str) -> Ranker:
    """Blank, or like the one that the address names, to compare a change with it."""
    like = request.GET.get("like", "")
    ranker = next((each for each in project.rankers.filter(kind=engine) if str(each.pk) == like), None)
    if ranker is None:
        return Ranker(project=project, kind=engine, settings={})
    ranker.pk, ranker.name, ranker.every_hours, ranker.due_at, ranker._state.adding = None, "", None, None, True
    return ranker


def _tried(
    ranker: Ranker, kind: type[Engine], form: forms.Form, options: forms.Form, query: QueryForm
) -> dict[str, Any]:
    form.fields["name"].required = False
    errors = (
        (each.fields.get(name) and each[name].label, found[0])
        for each in (form, options, query)
        for name, found in each.errors.items()
    )
    if problems := [f"{label}: {error}" if label else error for label, error in errors]:
        return {"problems": problems}
    connections.revise(ranker, kind, *entered(kind, form))
    saved_rankers.set_options(ranker, options.cleaned_data)
    try:
        return {"preview": saved_rankers.preview(ranker, clean_query(query.cleaned_data["query"]), query.reader())}
    except Refused as error:
        return {"problems": [str(error)]}
