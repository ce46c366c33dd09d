"""The lead's page of exports."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render

from judging.domain.exports import exporting
from judging.domain.results.runs import listed_runs
from judging.domain.reviewing.reviewers import reviewer_of
from judging.formats.writers import TABLES
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Role
from workbench.accounts.views.audit import FilterForm
from workbench.errors import Refused


class Options(forms.Form):
    name = forms.CharField(required=False, max_length=220)
    snapshot = forms.CharField(required=False, max_length=100)
    index = forms.CharField(required=False, max_length=255)
    reviewer = forms.CharField(required=False, max_length=200)
    limit = forms.IntegerField(required=False, min_value=1)


@needs(Role.LEAD)
def downloads(request: HttpRequest, member: Member) -> HttpResponse:
    formats = {
        what: [(format, exporting.FORMATS[format].label) for format in exporting.formats_of(what)]
        for what, _ in exporting.EXPORTS
    }
    context = {
        "formats": formats,
        "native": [each for each in formats["judgments"] if each[0] in TABLES],
        "for_tools": [each for each in formats["judgments"] if each[0] not in TABLES],
        "snapshots": member.project.snapshots.reverse(),
        "runs": listed_runs(member.project),
    }
    return render(request, "judging/downloads.html", context)


@needs(Role.LEAD)
def download(request: HttpRequest, member: Member, what: str, format: str) -> HttpResponseBase:
    project, options = member.project, (FilterForm if what == "audit" else Options)(request.GET)
    if (what, format) not in exporting.EXPORTS:
        raise Http404
    try:
        if not options.is_valid():
            raise Refused(" ".join(f"{name.capitalize()}: {errors[0]!s}" for name, errors in options.errors.items()))
        chosen: dict[str, Any] = {"only": options.chosen()} if isinstance(options, FilterForm) else options.cleaned_data
        file = exporting.export(project, what, format, **chosen)
    except Refused as error:
        messages.error(request, str(error))
        return redirect("downloads", project.slug)
    exporting.note_seen(reviewer_of(member), what)
    name, media_type = exporting.file_name(project, what, format), exporting.FORMATS[format].media_type
    return FileResponse(file, as_attachment=True, filename=name, content_type=media_type)
