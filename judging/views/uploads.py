"""Importing a file from the browser: upload it, see what it would do, and commit."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from judging.domain.imports import previews
from judging.domain.outcome import Outcome
from judging.views.upload_forms import TITLES, ChoicesForm, FileForm
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Role
from workbench.forms import refusals_on
from workbench.jobs import running
from workbench.jobs.models import Upload


def announce(request: HttpRequest, outcome: Outcome) -> None:
    messages.success(request, outcome.summary)
    for note in outcome.notes:
        messages.info(request, note)


@needs(Role.LEAD)
def upload(request: HttpRequest, member: Member, kind: str = "") -> HttpResponse:
    if kind and kind not in TITLES:
        raise Http404
    form = FileForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusals_on(form):
            file = form.cleaned_data["file"]
            return _attempt(request, member, previews.begin(member.project, file.name, file, kind), commit=False)
    return render(request, "judging/upload.html", {"form": form, "kind": kind, "title": TITLES.get(kind, "a file")})


@needs(Role.LEAD)
def preview(request: HttpRequest, member: Member, upload_id: int) -> HttpResponse:
    project, action = member.project, request.POST.get("do")
    kept = project.uploads.filter(pk=upload_id).first()
    if kept and action == "discard":
        kept.delete()
    if not (kept and kept.pk):  # It has been imported or discarded.
        return redirect("logs" if request.GET.get("of") == "log" else "data", project.slug)
    form = ChoicesForm(kept, request.POST or None)
    if form.is_valid():
        same_kind = form.cleaned_data["kind"] == form.was
        kept.details["typed"] = form.cleaned_data if same_kind else {}
        previewed = previews.choose(kept, **form.choices())
        if action == "import" and not previewed:
            messages.info(request, "You changed how the file is read. Check the new preview, then import it.")
        return _attempt(request, member, kept, commit=action == "import" and previewed)
    context = {"upload": kept, "found": kept.details.get("found", {}), "form": form, "title": TITLES.get(form.was)}
    return render(request, "judging/preview.html", context)


def _attempt(request: HttpRequest, member: Member, kept: Upload, *, commit: bool) -> HttpResponse:
    project, by = member.project, member.user.username
    page = reverse("preview", args=[project.slug, kept.pk])
    is_log = kept.details["choices"]["kind"] == "log"
    done = reverse("logs" if is_log else "data", args=[project.slug])
    if kept.details["is_large"]:
        title = f"{'Import' if commit else 'Preview'} {kept.name}"
        arguments = {"upload_id": kept.pk, "commit": commit}
        job = running.start(
            project, previews.attempt_as_job, arguments, title=title, by=by, onward=page + "?of=log" * is_log
        )
        return redirect("job", project.slug, job.pk)
    if outcome := previews.attempt(kept, commit=commit, by=by)():
        announce(request, outcome)
    return redirect(done if outcome else page)
