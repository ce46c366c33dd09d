"""The logs that have been imported, and what each holds."""

from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from judging.domain.imports.logs import listed_logs, overlapping
from judging.models.log import LoggedQuery, Preference, ShownList
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Role
from workbench.paging import page_of

TOP = 10


@needs(Role.LEAD)
def logs(request: HttpRequest, member: Member) -> HttpResponse:
    every = listed_logs(member.project)
    holds = {
        "has_preferences": Exists(Preference.objects.filter(log=OuterRef("pk"))),
        "has_lists": Exists(ShownList.objects.filter(log=OuterRef("pk"))),
    }
    page = page_of(request, every.annotate(**holds).order_by("-id"))
    context = {
        "page": page,
        "rows": [(log, overlapping(log, every)) for log in page],
        "top": LoggedQuery.objects.filter(project=member.project, searches__gt=0).order_by("-searches")[:TOP],
    }
    return render(request, "judging/logs.html", context)
