"""Listing, browsing and comparing snapshots."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from workbench.accounts.access import needs
from workbench.accounts.models import Member, Role


@needs(Role.LEAD)
def snapshots(request: HttpRequest, member: Member) -> HttpResponse:
    return render(request, "judging/snapshots/list.html", {"snapshots": member.project.snapshots.order_by("-id")})
