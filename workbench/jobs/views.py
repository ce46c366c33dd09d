"""Following, cancelling and retrying a project's jobs."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django_htmx.http import HttpResponseClientRedirect

from workbench.accounts.access import needs
from workbench.accounts.models import Member, Role
from workbench.jobs import running
from workbench.jobs.models import Job
from workbench.paging import page_of


@needs(Role.LEAD)
def jobs(request: HttpRequest, member: Member) -> HttpResponse:
    return render(request, "jobs/jobs.html", {"page": page_of(request, member.project.jobs.order_by("-id"))})


@needs(Role.LEAD)
def job(request: HttpRequest, member: Member, job_id: int) -> HttpResponse:
    found = get_object_or_404(member.project.jobs, pk=job_id)
    if action := {"cancel": running.cancel, "retry": running.retry}.get(request.POST.get("do", "")):
        action(found)
        return redirect("job", member.project.slug, found.pk)
    if found.state == Job.State.DONE and found.onward and not found.summary:  # Its result is all that it has to say.
        return HttpResponseClientRedirect(found.onward) if request.htmx else redirect(found.onward)  # type: ignore[attr-defined]
    failures = page_of(request, found.steps.filter(failed=True).order_by("id"))
    context = {"job": found, "page": failures, "can_retry": running.can_retry(found)}
    return render(request, "jobs/job.html", context)


urlpatterns = [path("", jobs, name="jobs"), path("<int:job_id>/", job, name="job")]
