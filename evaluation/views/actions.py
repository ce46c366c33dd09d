"""The changes to comparisons that may have to be jobs."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from evaluation.domain import comparing, tuning
from evaluation.domain.decisions import deciding
from evaluation.domain.forecasts import planning
from evaluation.domain.forecasts.forecasting import stop_judging
from evaluation.domain.overviews import candidates, content_comparison
from evaluation.domain.policies import current_rules
from evaluation.models import Comparison
from judging.domain.reviewing.pooling import most_items, same_snapshot, set_open
from judging.models import Run, Trial
from judging.views.actions import Done, all_stored, finish, in_job, is_large, perform, stored
from workbench.accounts import audit
from workbench.accounts.models import Member, Project
from workbench.jobs import running
from workbench.jobs.progress import Progress
from workbench.wording import count, some


def compare(request: HttpRequest, member: Member, baseline: Run, candidate: Run) -> HttpResponse:
    same_snapshot([baseline, candidate])
    arguments = {"baseline": baseline.pk, "candidate": candidate.pk}
    if begun := member.project.comparisons.filter(**arguments).first():
        return redirect("report", member.project.slug, begun.pk)
    return perform(
        request,
        member,
        _begin,
        arguments,
        title=f"Compare {baseline} → {candidate}",
        adding=_most(member, [baseline, candidate]),
    )


def compare_several(request: HttpRequest, member: Member, baseline: Run, others: Sequence[Run]) -> HttpResponse:
    arguments: dict[str, Any] = {"baseline": baseline.pk, "others": [run.pk for run in others]}
    if candidates.begun(member.project, baseline, others):
        return finish(request, _begin_all(member.project, **arguments))
    title = f"Compare {some(map(str, others))}"
    return perform(request, member, _begin_all, arguments, title=title, adding=_most(member, [baseline, *others]))


def pool_content(request: HttpRequest, member: Member, baseline: Run, candidate: Run) -> HttpResponse:
    arguments = {"runs": [baseline.pk, candidate.pk], "onward": request.get_full_path()}
    title = f"Pool {baseline} and {candidate}"
    return perform(request, member, _pool_content, arguments, title=title, adding=_most(member, [baseline, candidate]))


def pool_variants(request: HttpRequest, member: Member, trial: Trial, runs: Sequence[Run]) -> HttpResponse:
    arguments = {"trial": trial.pk, "runs": [run.pk for run in runs]}
    return perform(request, member, _pool_variants, arguments, title="Pool variants", adding=_most(member, runs))


def sign(request: HttpRequest, member: Member, comparison: Comparison, intent: deciding.Intent) -> HttpResponse:
    project, arguments = member.project, {"comparison": comparison.pk, "intent": asdict(intent)}
    # An override that is not confirmed is refused at once, while the form still holds the reason.
    if not is_large(project) or (intent.choice != intent.seen and not intent.override):
        return finish(request, _sign(project, comparison.pk, asdict(intent)))
    deciding.check_intent(project, intent)
    title = f"Sign {intent.choice} for {comparison.candidate}"
    job = running.start_once(project, sign_as_job, arguments, title=title, by=intent.by)
    return redirect(reverse("job", args=[project.slug, job.pk], query={"back": request.get_full_path()}))


@running.Terms(keeps="Nothing was signed. If it had revealed the holdout, that stands.", may_retry=False)
def sign_as_job(progress: Progress, comparison: int, intent: dict[str, Any]) -> Callable[[], Done]:
    """The reveal comes before the job's transaction. If it changes the verdict the job fails, and it must stand."""
    progress.report("Checking the verdict")
    deciding.after_revealing(stored(progress.project.comparisons, comparison), deciding.Intent(**intent), bool)
    return lambda: in_job(progress, _sign, {"comparison": comparison, "intent": intent})


def unsigned(member: Member, comparison: Comparison) -> dict[str, str]:
    """What this lead wrote, if their last job for the comparison signed nothing."""
    jobs = member.project.jobs.filter(work=running.name_of(sign_as_job), by=member.user.username)
    job = jobs.filter(arguments__comparison=comparison.pk).order_by("id").last()
    if not job or job.state not in (job.State.FAILED, job.State.CANCELLED):
        return {}
    return {name: job.arguments["intent"][name] for name in ("reason", "retest")}


def stop(project: Project, comparison: int) -> Done:
    found = stored(project.comparisons, comparison)
    outcome = stop_judging(project, found.baseline, found.candidate)
    return _to_report(project, comparison, outcome.summary, *outcome.notes)


def resume(project: Project, comparison: int) -> Done:
    set_open(stored(project.comparisons, comparison).pool, True)
    return _to_report(project, comparison, "Its two windows are on the queue again.")


def _most(member: Member, runs: Sequence[Run]) -> int:
    return most_items(runs, current_rules(member.project).window)


def _begin(project: Project, baseline: int, candidate: int) -> Done:
    return _to_report(project, comparing.begin(project, *all_stored(project.runs, [baseline, candidate])).pk)


def _begin_all(project: Project, baseline: int, others: list[int]) -> Done:
    candidates.begin_all(project, stored(project.runs, baseline), all_stored(project.runs, others))
    return Done(reverse("candidates", args=[project.slug], query={"baseline": baseline, "candidates": others}))


def _pool_content(project: Project, runs: list[int], onward: str) -> Done:
    baseline, candidate = all_stored(project.runs, runs)
    content_comparison.pool(project, baseline, candidate, by=audit.name_of(None))
    return Done(onward, "What needs judging is now in the queue.")


def _pool_variants(project: Project, trial: int, runs: list[int]) -> Done:
    new = tuning.pool_variants(stored(project.trials, trial), runs)
    said = f"Pooled: {count(new, 'new item')} to judge. The scores here follow the grades."
    return Done(reverse("trial", args=[project.slug, trial]), said)


def _sign(project: Project, comparison: int, intent: dict[str, Any]) -> Done:
    signed = deciding.sign(stored(project.comparisons, comparison), deciding.Intent(**intent))
    said = "The decision is signed, and the comparison's pool is closed."
    return Done(reverse("decision", args=[project.slug, signed.pk]), said)


def _to_report(project: Project, comparison: int, summary: str = "", *notes: str) -> Done:
    if not is_large(project):  # A worker would order the queue too, but only after the lead has begun to judge.
        planning.plan(project)
    return Done(reverse("report", args=[project.slug, comparison]), summary, list(notes))
