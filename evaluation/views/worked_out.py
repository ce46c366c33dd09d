"""Pages that score a whole pack. For a large one a job does that, and the page shows what it kept."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache, wraps
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.module_loading import import_string

from evaluation.domain import comparing
from evaluation.models import Comparison
from evaluation.reporting.report import Report
from judging.domain.outcome import Outcome
from judging.views.actions import stored
from workbench.accounts.access import View
from workbench.accounts.models import Member, Project
from workbench.errors import Refused
from workbench.jobs import running
from workbench.jobs.models import Job, Output
from workbench.jobs.progress import Progress

MANY_TASKS = 2500  # A report on so many takes under two seconds.
OF_USE = (*Job.UNFINISHED, Job.State.DONE)
MOST_KEPT = 12  # For a project. Older ones are deleted with their jobs.
NOT_READY = "Today's scores are still being worked out, so this page leaves them out. Load it again in a moment."
OUT_OF_DATE = "The project has changed since this was worked out. Open it again from its list for today's figures."


class Underway(Exception):
    def __init__(self, job: Job) -> None:
        self.job = job


def may_wait(view: View) -> View:
    """Lead to the job's page while the view's figures are being worked out. That page leads back."""

    @wraps(view)
    def waiting(request: HttpRequest, member: Member, **arguments: Any) -> HttpResponseBase:
        try:
            return view(request, member, **arguments)
        except Underway as underway:
            if request.htmx:  # type: ignore[attr-defined]
                return HttpResponse(status=204)  # A part of a page keeps its link.
            (query := request.GET.copy())["job"] = str(underway.job.pk)
            onward = f"{request.path}?{query.urlencode()}"
            return redirect(reverse("job", args=[member.project.slug, underway.job.pk], query={"next": onward}))

    return waiting


def worked_out(request: HttpRequest, title: str, work: Callable[..., Any], *values: Any, many: int = MANY_TASKS) -> Any:
    """`work(project, *values)`, where JSON can hold the values and the result. For a view that `may_wait`.

    An address that names the job keeps showing its result. Otherwise a page could never catch up with busy reviewers.
    """
    member: Member = request.member  # type: ignore[attr-defined]
    project = member.project
    if project.archived_at or request.method == "POST" or project.tasks.filter(retired=False).count() < many:
        return work(project, *values)
    asked = {"work": running.name_of(work), "values": list(values), "seals": comparing.seals_of(project)}
    version = comparing.version_of(project)
    alike = [job for job in _jobs(project).filter(state__in=OF_USE) if job.arguments | asked == job.arguments]
    current = [job for job in alike if job.arguments["version"] == version or job.state == Job.State.WAITING]
    named = [job for job in alike if str(job.pk) == request.GET.get("job")]
    if not (job := next(iter(named + current), None)):
        about = {"title": title, "by": member.user.username, "onward": request.get_full_path()}
        job = running.start(project, work_out, asked | {"version": version}, **about)
    if job.is_unfinished:
        raise Underway(job)
    if "refused" in (output := _output(job.pk, job.created_at)):
        raise Refused(output["refused"])
    if job not in current:
        messages.info(request, OUT_OF_DATE)
    return output["found"]


def work_out(progress: Progress, work: str, values: list[Any], **_: object) -> Callable[[], Outcome]:
    progress.report("Scoring")
    try:
        output = json.dumps({"found": import_string(work)(progress.project, *values)})
    except Refused as error:
        output = json.dumps({"refused": str(error)})

    def store() -> Outcome:
        Output.objects.create(job=progress.job, value=output)
        over = _jobs(progress.project).exclude(state__in=Job.UNFINISHED).values_list("pk", flat=True)
        Job.objects.filter(pk__in=list(over[MOST_KEPT - 1 :])).delete()
        return Outcome("")

    return store


def _jobs(project: Project) -> Any:
    return project.jobs.filter(work=running.name_of(work_out)).order_by("-id")


@lru_cache(maxsize=1)
def _output(job: int, created_at: object) -> dict[str, Any]:
    return json.loads(Output.objects.get(job=job).value)


def report_for(
    request: HttpRequest, comparison: Comparison, measures: Sequence[str] = (), policy_version: str = ""
) -> Report:
    """`comparing.recent_report`, for a view that `may_wait`."""
    title = f"Report on {comparison.baseline} → {comparison.candidate}"
    version = "" if policy_version == str(comparison.policy.version) else policy_version
    return worked_out(request, title, _report, comparison.pk, list(measures), version)


def report_if_ready(
    request: HttpRequest, comparison: Comparison, measures: Sequence[str], policy_version: str
) -> Report:
    """For a page that can do without a report, and so need not wait for one."""
    try:
        return report_for(request, comparison, measures, policy_version)
    except Underway:
        messages.info(request, NOT_READY)
        raise Refused(NOT_READY) from None


def _report(project: Project, comparison: int, measures: list[str], policy_version: str) -> Report:
    return comparing.recent_report(stored(project.comparisons, comparison), measures, policy_version)
