"""Following, cancelling and retrying a project's jobs."""

from datetime import datetime
from typing import Any

from django.shortcuts import get_object_or_404
from ninja import Field, Query, Schema

from workbench.accounts.models import Member, Role
from workbench.api.errors import Problem
from workbench.api.operations import Operations
from workbench.api.paging import Page, Paging, page
from workbench.jobs import models, running

operations = Operations("Jobs")


class Job(Schema):
    id: int
    title: str
    by: str
    created_at: datetime
    state: models.Job.State
    stage: str
    done: int
    total: int = Field(description="0 while it is not known.")
    summary: str = Field(description="What it did, or why it failed.")
    notes: list[str]
    failed_steps: int = Field(description="A job can be done with some steps failed, which leaves a run incomplete.")

    @staticmethod
    def resolve_failed_steps(job: models.Job) -> int:
        return job.steps.filter(failed=True).count()


class Failure(Schema):
    step: str = Field(validation_alias="name")
    message: str = Field(validation_alias="value")


@operations.get("/jobs", Role.LEAD, Page[Job])
def list_jobs(member: Member, paging: Query[Paging]) -> Any:
    """List captures, crawls and large imports."""
    return page(member.project.jobs.all(), paging)


@operations.get("/jobs/{int:job_id}", Role.LEAD, Job)
def get_job(member: Member, job_id: int) -> models.Job:
    """See how far a job is.

    Ask until its `state` is neither `waiting` nor `running`.
    """
    return get_object_or_404(member.project.jobs, pk=job_id)


@operations.get("/jobs/{int:job_id}/failures", Role.LEAD, Page[Failure])
def list_failures(member: Member, job_id: int, paging: Query[Paging]) -> Any:
    """List the steps of a job that failed."""
    return page(get_job(member, job_id).steps.filter(failed=True), paging)


@operations.post("/jobs/{int:job_id}/cancel", Role.LEAD, Job)
def cancel_job(member: Member, job_id: int) -> models.Job:
    """Cancel a job, unless it is over."""
    running.cancel(get_job(member, job_id))
    return get_job(member, job_id)


@operations.post("/jobs/{int:job_id}/retry", Role.LEAD, Job)
def retry_job(member: Member, job_id: int) -> models.Job:
    """Do again what failed or was left undone."""
    if not running.can_retry(job := get_job(member, job_id)):
        raise Problem(409, "conflict", f"The job is {job.state}, and has nothing to do again.")
    running.retry(job, member.user.username)
    return get_job(member, job_id)
