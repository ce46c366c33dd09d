"""Following, cancelling and retrying a project's jobs."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from workbench.accounts.access import needs
from workbench.accounts.models import Member, Role
from workbench.jobs import running
from workbench.jobs.models import Job
from workbench.paging import page_of, way_back


@needs(Role.LEAD)
def jobs(request: HttpRequest, member: Member) -> HttpResponse:
    return render(request, "jobs/jobs.html", {"page": page_of(request, member.project.jobs.order_by("-id"))})


@needs(Role.LEAD)
def job(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    found = get_object_or_404(member.project.jobs, pk=job_id)
    if request.method == "POST":
        if request.POST.get("do") == "cancel":
            running.cancel(found)
        elif request.POST.get("do") == "retry":
            running.retry(found, member.user.username)
        return redirect(request.get_full_path())
    onward = way_back(request, "next") or found.onward  # Several people may wait for one job.
    leads_on = found.state == Job.State.DONE and onward and not found.summary  # It has nothing else to say.
    if leads_on and not request.htmx:  # type: ignore[attr-defined]
        return redirect(onward)
    context = {
        "job": found,
        "page": page_of(request, found.steps.filter(failed=True).order_by("id")),
        "can_retry": running.can_retry(found),
        "keeps": found.state == Job.State.CANCELLED and running.Terms.of(found).keeps,
        "onward": onward,
        "leads_on": leads_on,
        "back": way_back(request),
    }
    return render(request, "jobs/job.html", context)


urlpatterns = [path("", jobs, name="jobs"), path("<int:job_id>/", job, name="job")]
