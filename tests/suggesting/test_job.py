"""The order, the cache, the cap, and stopping."""

import sys
import threading
from dataclasses import replace

import pytest

from evaluation.domain.changes import PLANNER
from evaluation.domain.webhooks.outbox import NOTIFIER
from judging.domain.suggestions import endpoints, suggesting
from judging.models import Priority
from tests.mocks import Response
from tests.projects import grade, item_of, person, put
from tests.suggesting.scenes import ask, by_page, completion, graded, page_of, project_with, suggested
from workbench.jobs import running
from workbench.jobs.models import Job

pytestmark = pytest.mark.django_db


def test_priorities_come_first_and_judged_items_are_asked_too(mock):
    project = project_with(mock, 6, at_once=1)
    grade(person(project, "ann"), item_of(project, "rotate", "d0"), 2)
    for batch, page in enumerate((4, 1)):
        Priority.objects.create(project=project, item=item_of(project, "rotate", f"d{page}"), batch=batch)
    project.refresh_from_db()
    revision = project.revision
    ask(project, limit=2)
    assert list(map(page_of, mock.received)) == [4, 1]
    ask(project)
    project.refresh_from_db()
    assert (suggested(), len(mock.received), endpoints.spent(project)) == (graded(*range(6)), 6, 600)
    assert project.revision > revision and project.items.exclude(grade=None).get().grade == 2


def test_the_same_content_is_paid_for_once(mock):
    project = project_with(mock, texts=["Page number 1.", "Page number 1.", "Page number 2."])
    assert (suggesting.estimate(project).items, suggesting.estimate(project).requests) == (3, 2)
    ask(project)
    suggesting.withdraw(project, "tiny")
    assert (suggested(), suggesting.estimate(project).tokens) == ([], 0)
    ask(project)
    assert (suggested(), len(mock.received)) == ([(0, 1), (1, 1), (2, 2)], 2)
    suggesting.withdraw(project, "tiny")
    project.guidelines = "Be strict."
    project.save()
    ask(project)
    assert len(mock.received) == 4


def test_everything_failing_stops_early_and_is_not_paid_for_again_unasked(mock):
    mock.reply, project = completion(None, refusal="No."), project_with(mock, 12, at_once=1)
    job = ask(project)
    assert (job.state, len(mock.received), "8 failures in a row" in job.summary) == ("failed", 8, True)
    mock.reply = by_page
    ask(project)
    assert (len(suggested()), len(mock.received)) == (4, 12)
    ask(project, again=True)
    assert suggested() == graded(*range(12))


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Response({"error": {"message": "Incorrect API key provided: sk-key***mbat"}}, 401), "refused the key"),
        (Response({"error": {"type": "insufficient_quota"}}, 429), "no credit left"),
        (Response("", 429, {"Retry-After": 3600}), "3,600 seconds"),
        (Response("no such model", 404), "model's name"),
    ],
)
def test_what_no_retry_can_mend_stops_the_job_at_once_and_costs_nothing(mock, reply, words):
    mock.reply, project = reply, project_with(mock, at_once=1)
    job = ask(project)
    assert (job.state, len(mock.received), endpoints.spent(project)) == ("failed", 1, 0)
    assert words in job.summary and "sk-" not in job.summary


@pytest.mark.parametrize("usage", [None, {"total_tokens": 0}])
def test_the_cap_holds_across_jobs_when_no_usage_is_reported(mock, usage):
    # Each answer may take 10,000 tokens and each prompt under 2,000, so three requests fit and four do not.
    project = project_with(mock, 8, answer_tokens=10_000, cap=39_000, at_once=8)
    mock.reply = lambda received: by_page(received, usage=usage)
    job = ask(project)
    running.retry_now(job)
    assert "Raise the cap" in ask(project).summary
    assert (len(mock.received), len(suggested())) == (3, 3) and 30_000 < endpoints.spent(project) <= 39_000
    endpoints.configure(project, {"cap": 99_000}, None, by_command=True)
    running.retry_now(job)
    assert (job.state, len(mock.received), suggested()) == ("done", 8, graded(*range(8)))


def test_requests_are_in_flight_together(mock):
    together = threading.Barrier(3, timeout=20)
    mock.reply = lambda received: together.wait() is None or by_page(received)
    ask(project_with(mock, 6, at_once=3))
    assert suggested() == graded(*range(6))


def test_a_cancel_keeps_what_was_paid_for_and_a_retry_keeps_to_the_limit(mock, monkeypatch):
    project, settle = project_with(mock, 9, at_once=2), endpoints.settle
    with monkeypatch.context() as patch:
        patch.setattr("workbench.jobs.progress.EVERY", -1)
        patch.setattr(endpoints, "settle", lambda *given: (settle(*given), running.cancel(Job.objects.get())))
        job = ask(project, limit=5)
    assert (job.state, len(mock.received)) == ("cancelled", 2)
    running.retry_now(job)
    assert (job.state, len(mock.received), len(suggested()), endpoints.spent(project)) == ("done", 5, 5, 500)


def test_turning_the_endpoint_off_stops_a_running_job(mock, monkeypatch):
    project, settle = project_with(mock, at_once=1), endpoints.settle
    monkeypatch.setattr(endpoints, "settle", lambda *given: (settle(*given), endpoints.turn_off(project)))
    assert "turned off" in ask(project).summary
    assert (len(mock.received), len(suggested()), endpoints.spent(project)) == (1, 1, 100)


def test_a_withdrawn_import_can_be_made_again():
    project, file = project_with(None), "task,doc,grade\nrotate,d1,1"
    put(project, "judgments", file, model="theirs")
    suggesting.withdraw(project, "theirs")
    assert suggested() == []
    put(project, "judgments", file, model="theirs")
    assert suggested() == graded(1)


def test_a_request_whose_answer_is_never_heard_stays_counted_and_the_job_goes_on(mock, monkeypatch):
    monkeypatch.setenv("WORKBENCH_ALLOW_PRIVATE", "127.0.0.1")
    project, settle = project_with(mock, at_once=1), endpoints.settle
    job = suggesting.start(project, None, again=False, by="lea")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(endpoints, "settle", lambda *given: settle(*given) if len(mock.received) < 3 else sys.exit())
        running.run(job.pk)
    running.run(job.pk)
    assert (suggested(), len(mock.received)) == (graded(0, 1, 2, 3), 5)
    assert endpoints.spent(project) > 4 * 100 + 1000  # Four answers, and all that the lost one could have taken.


def test_the_estimate_for_a_large_pool_is_scaled_from_its_first_items(mock, monkeypatch):
    project = project_with(mock, 6)
    whole = suggesting.estimate(project)
    monkeypatch.setattr(suggesting, "ESTIMATE_FROM", 2)
    assert suggesting.estimate(project) == replace(whole, scaled=True)  # The pages are of one length.
    assert (suggesting.estimate(project, 5).requests, mock.received) == (5, [])


@pytest.mark.django_db(transaction=True, reset_sequences=True)
@pytest.mark.parametrize("errand", [PLANNER, NOTIFIER])
def test_the_first_projects_job_and_an_errand_do_not_shut_each_other_out(mock, errand):
    project, jobs = project_with(mock), []
    errand.run(lambda: jobs.append(ask(project)))
    assert (project.pk, [job.state for job in jobs]) == (1, ["done"])
