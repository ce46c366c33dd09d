"""Importing a file from the browser."""

from pathlib import PurePath
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect

from judging.domain import large_imports
from judging.domain.importing import import_file
from judging.domain.outcome import Outcome
from judging.domain.packs import Grades, GradesAtStake
from judging.formats.readers import FORMATS
from judging.sources.base import selector_field
from judging.views.task_forms import grades_field
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Project, Role
from workbench.errors import Refused
from workbench.jobs.models import Job

TITLES = {"corpus": "a corpus", "pack": "tasks", "run": "a run", "judgments": "judgments"}


def _fields(project: Project, kind: str) -> dict[str, forms.Field]:
    """A field for each option of the operation that stores this kind of file."""

    def text(label: str, help_text: str) -> forms.Field:
        return forms.CharField(label=label, help_text=help_text, required=False, max_length=1000)

    def tick(label: str, help_text: str = "") -> forms.Field:
        return forms.BooleanField(label=label, help_text=help_text, required=False)

    if kind == "corpus":
        return {
            "name": text("Snapshot name", "Today's date, if left blank."),
            "base_url": text("Base URL", "Where the pages are published, such as https://example.org/docs/."),
            "selector": selector_field(),
        }
    if kind == "pack":
        return {"replace": tick("Retire the tasks that this file leaves out"), "grades": grades_field()}
    snapshots = [(name, name) for name in project.snapshots.order_by("-id").values_list("name", flat=True)]
    choices = [("", "Choose…")] * (kind == "run") + snapshots
    made_on = {"snapshot": forms.ChoiceField(label="Made on snapshot", choices=choices)} if len(snapshots) > 1 else {}
    if kind == "run":
        return {
            "name": text("Run name", "The file's name, if left blank. Using a name again makes a new version."),
            **made_on,
            "missing_is_empty": tick(
                "Queries that are not in the file had no results", "Otherwise they make the run incomplete."
            ),
        }
    return {
        "reviewer": text("Reviewer", "For rows that name none. They go under “imported” if this is blank."),
        **made_on,
        "mapping": text(
            "Map other grades", "For another scale, such as 100=2,10=1,1=0. Nothing after = means unjudged."
        ),
        "final": tick("These are final grades", "They are stored as rulings."),
        "model": text("Model", "If a model gave these grades, name it. They become suggestions, not reviews."),
    }


def announce(request: HttpRequest, outcome: Outcome) -> None:
    messages.success(request, outcome.summary)
    for note in outcome.notes:
        messages.info(request, note)


@needs(Role.LEAD)
def upload(request: HttpRequest, member: Member, kind: str) -> HttpResponse:
    if kind not in TITLES:
        raise Http404
    project, asking = member.project, bool(request.POST.get("grades"))
    form = forms.Form(request.POST or None, request.FILES or None)
    formats = [("", "Find it by content"), *((name, name) for name in FORMATS[kind])]
    form.fields = {
        "file": forms.FileField(),
        **_fields(project, kind),
        "format": forms.ChoiceField(choices=formats, required=False),
    }
    if form.is_valid():
        try:
            onward = _import(request, member, kind, dict(form.cleaned_data))
        except Refused as error:
            form.add_error(None, str(error))
            asking = asking or isinstance(error, GradesAtStake)
        else:
            return HttpResponseClientRedirect(onward) if request.htmx else redirect(onward)  # type: ignore[attr-defined]
    # With htmx only the problem is replaced, so that the chosen file stays chosen.
    template = "judging/upload.html" + "#problem" * bool(request.htmx)  # type: ignore[attr-defined]
    return render(request, template, {"form": form, "kind": kind, "title": TITLES[kind], "asking": asking})


def _import(request: HttpRequest, member: Member, kind: str, options: dict[str, Any]) -> str:
    """Import the file or start a job that does, and return the page to go to."""
    project, by = member.project, member.user.username
    file, format = options.pop("file"), options.pop("format")
    if kind == "run":
        options["name"] = options["name"] or PurePath(file.name.removesuffix(".gz")).stem
    if kind == "pack":
        options["grades"] = Grades(options["grades"]) if options["grades"] else None
    if not large_imports.is_large(file, file.size):
        announce(request, import_file(project, kind, file.name, file, format=format, by=by, options=options))
        return reverse("data", args=[project.slug])

    def onward(job: Job) -> str:
        return reverse("imported", args=[project.slug, job.pk])

    job = large_imports.start_import(
        project, kind, file.name, file, format=format, by=by, options=options, onward=onward
    )
    return reverse("job", args=[project.slug, job.pk])


@needs(Role.LEAD)
def imported(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    """Where the job for a large file leads: to the data, or first to the question about the grades."""
    job = get_object_or_404(member.project.jobs, pk=job_id)
    if not large_imports.awaits_answer(job):
        return redirect("data", member.project.slug)
    form = forms.Form(request.POST or None)
    form.fields["grades"] = grades_field()
    form.fields["grades"].required = True
    if form.is_valid():
        large_imports.answer(job, Grades(form.cleaned_data["grades"]))
        return redirect("job", member.project.slug, job.pk)
    return render(request, "judging/upload_grades.html", {"job": job, "form": form})
