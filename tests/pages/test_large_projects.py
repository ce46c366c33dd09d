"""What a large project does as jobs. Here every project counts as large."""

import re

import pytest
from playwright.sync_api import expect

from evaluation.models import Decision, Reveal
from evaluation.views import forecasts, worked_out
from judging.views import actions
from tests.deciding.scenes import signed, with_holdout
from tests.pages.forms import fields_of, html
from tests.projects import compare, load_case, person, put
from workbench.accounts.models import Role
from workbench.jobs import running
from workbench.jobs.models import Job, Output


@pytest.fixture
def large(monkeypatch):
    def become():
        monkeypatch.setattr(actions, "LARGE", 1)
        monkeypatch.setattr(forecasts, "MANY_TASKS", 1)
        monkeypatch.setitem(worked_out.worked_out.__kwdefaults__, "many", 1)

    return become


@pytest.fixture
def lead_of(db, signed_in):
    return lambda project: signed_in(person(project, "lou", Role.LEAD))


def job_of(response):
    job = Job.objects.latest("id")
    assert response.url.startswith(f"/p/{job.project.slug}/jobs/{job.pk}/") and job.state == "waiting"
    return job


def finished(response):
    running.run((job := job_of(response)).pk)
    job.refresh_from_db()
    return job


def waited_for(client, url):
    finished(response := client.get(url))
    return client.get(response.url, follow=True)


def main_text(response):
    return html(response).css_first("main").text(separator=" ").split()


def test_each_page_that_scores_reads_the_same_through_a_job(lead_of, large):
    project = load_case("better-average", judged=True)
    decision, lead = signed(project), lead_of(project)
    put(project, "judgments", "task,doc,grade,reviewer\nleak,keys,2,ann\n")
    report = f"reports/{decision.comparison_id}"
    paths = [f"{report}/?measures=P@3", f"{report}/narrowing/", "reports/candidates/", "reports/trend/", f"{report}/"]
    sharing_the_last = [f"{report}/decide/", f"decisions/{decision.pk}/", "tasks/health/"]
    at_once = {path: main_text(lead.get(f"/p/case/{path}")) for path in paths + sharing_the_last}
    large()
    for path in paths:
        assert main_text(waited_for(lead, f"/p/case/{path}")) == at_once[path]
    for path in paths + sharing_the_last:
        assert main_text(lead.get(f"/p/case/{path}")) == at_once[path]
    assert Job.objects.count() == len(paths)


def test_a_kept_report_is_shown_after_a_change_only_at_its_own_address_and_says_so(lead_of, large, monkeypatch):
    project = load_case("better-average", judged=True)
    lead, url = lead_of(project), f"/p/case/reports/{compare(project).pk}/"
    large()
    monkeypatch.setattr(worked_out, "MOST_KEPT", 1)
    [(own_address, _)] = waited_for(lead, url).redirect_chain
    put(project, "judgments", "task,doc,grade\nleak,keys,2\n")
    kept = lead.get(own_address)
    assert kept.context["report"]["verdict"] == "hold" and "has changed since" in kept.text
    second = finished(lead.get(url))
    assert lead.get(url).context["report"]["verdict"] == "ship"
    assert [each.job_id for each in Output.objects.all()] == [second.pk]


def test_a_report_that_is_refused_in_its_job_says_why_on_its_own_page(lead_of, large):
    project = load_case("better-average", judged=True)
    lead, url = lead_of(project), f"/p/case/reports/{compare(project).pk}/?measures=nonsense"
    large()
    response = waited_for(lead, url)
    assert response.status_code == 400 and "nonsense" in response.text


def test_a_change_waits_for_its_job_is_made_once_and_is_logged_under_the_leads_name(lead_of, large):
    project = load_case("better-average", judged=True)
    lead = lead_of(project)
    large()
    form = fields_of(lead.get("/p/case/settings/"), "main form[method=post]") | {"reviews": 2}
    assert lead.post("/p/case/settings/", form).url == (again := lead.post("/p/case/settings/", form)).url
    assert set(project.items.values_list("needed", flat=True)) == {1}
    assert finished(again).summary == "Saved the settings."
    assert set(project.items.values_list("needed", flat=True)) == {2}
    assert project.audit_entries.get(action="settings").by == "lou"
    assert lead.post("/p/case/settings/", form | {"name": "Renamed"}).url == "/p/case/settings/"


def test_comparing_stopping_pooling_and_withdrawing_are_jobs(lead_of, large):
    project = load_case("better-average", judged=True)
    lead, (old, new) = lead_of(project), project.runs.values_list("pk", flat=True)
    large()
    report = finished(lead.post("/p/case/reports/", {"baseline": old, "candidate": new})).onward
    assert report == f"/p/case/reports/{project.comparisons.get().pk}/"
    finished(lead.post(f"{report}judging/"))
    assert not project.items.filter(queued=True).exists()
    finished(lead.post("/p/case/data/", {"runs": [old], "depth": 1}))
    assert project.items.filter(queued=True).count() == project.tasks.count()
    finished(lead.post(f"/p/case/reviewers/{project.reviewers.get(name='imported').pk}/", {"aside": "yes"}))
    assert not project.items.filter(grade__isnull=False).exists()
    finished(lead.post("/p/case/data/imports/", {"withdraw": project.imports.get(kind="judgments").pk}))
    assert project.audit_entries.get(action="withdrawal").by == "lou"


def test_a_job_whose_run_has_gone_fails_and_says_so(lead_of, large):
    project = load_case("better-average")
    lead, run = lead_of(project), project.runs.last()
    large()
    response = lead.post("/p/case/data/", {"runs": [run.pk], "depth": 1})
    project.runs.filter(pk=run.pk).delete()
    assert finished(response).summary == "The run is no longer in the project."


def test_a_reveal_that_stops_the_signing_job_stands_and_the_reason_is_kept(lead_of, large):
    project = with_holdout()
    lead, url = lead_of(project), f"/p/small/reports/{compare(project).pk}/decide/"
    large()
    job = finished(lead.post(url, {"seen": "ship", "choice": "ship", "reason": "Long in the writing."}))
    assert job.state == "failed" and "from ship to hold" in job.summary and not Decision.objects.exists()
    assert Reveal.objects.get().by == "lou"
    assert waited_for(lead, url).context["form"]["reason"].value() == "Long in the writing."
    job = finished(lead.post(url, {"seen": "hold", "choice": "hold", "reason": "It lost a task."}))
    assert job.onward == f"/p/small/decisions/{Decision.objects.get().pk}/"


def test_a_signing_that_was_cancelled_leads_back_to_its_form_and_nobody_can_take_it_up(lead_of, large, signed_in):
    project = load_case("better-average", judged=True)
    lou, bea = lead_of(project), signed_in(person(project, "bea", Role.LEAD))
    url = f"/p/case/reports/{compare(project).pk}/decide/"
    large()
    page = lou.post(url, {"seen": "hold", "choice": "ship", "reason": "In a hurry.", "override": "on"}).url
    cancelled = lou.post(page, {"do": "cancel"}, follow=True)
    assert "Nothing was signed" in cancelled.text and html(cancelled).css_first(f'#job a[href="{url}"]')
    bea.post(page, {"do": "retry"})
    assert Job.objects.get().state == "cancelled"


def test_a_change_that_another_lead_tries_again_is_theirs(lead_of, large, signed_in):
    project = load_case("better-average", judged=True)
    lou, bea = lead_of(project), signed_in(person(project, "bea", Role.LEAD))
    large()
    page = lou.post("/p/case/data/imports/", {"withdraw": project.imports.get(kind="judgments").pk}).url
    lou.post(page, {"do": "cancel"})
    finished(bea.post(page, {"do": "retry"}))
    assert project.audit_entries.get(action="withdrawal").by == "bea"


def test_a_kept_report_is_not_shown_once_a_task_is_sealed_or_revealed(lead_of, large):
    project = with_holdout()
    lead, url = lead_of(project), f"/p/small/reports/{compare(project).pk}/"
    large()
    [(own_address, _)] = waited_for(lead, url).redirect_chain
    lead.post(f"{url}reveal/")
    assert waited_for(lead, own_address).context["report"]["verdict"] == "hold"


def test_people_who_wait_for_one_report_share_a_job_and_each_gets_their_own_page(lead_of, large):
    project = load_case("better-average", judged=True)
    lead, url = lead_of(project), f"/p/case/reports/{compare(project).pk}/"
    large()
    first = lead.get(url)
    put(project, "judgments", "task,doc,grade\nleak,keys,2\n")
    job = finished(second := lead.get(f"{url}decide/"))
    assert [lead.get(each.url).url for each in (first, second)] == [f"{url}{to}?job={job.pk}" for to in ("", "decide/")]
    assert Job.objects.count() == 1


def test_a_signed_record_does_not_wait_for_todays_verdict(lead_of, large):
    project = load_case("better-average", judged=True)
    lead, url = lead_of(project), f"/p/case/decisions/{signed(project).pk}/"
    put(project, "judgments", "task,doc,grade\nleak,keys,2\n")
    large()
    assert "still being worked out" in lead.get(url).text
    running.run(Job.objects.get().pk)
    assert "would give ship, not hold" in lead.get(url).text


def test_in_the_browser_a_job_leads_on_to_its_page_or_to_one_download(visit, large):
    project = load_case("better-average", judged=True)
    url = f"/p/case/reports/{compare(project).pk}/"
    page, downloads = visit(person(project, "lou", Role.LEAD), "/p/case/reports/"), []
    large()
    page.goto(url)
    running.run(Job.objects.get().pk)
    page.wait_for_url("**/?job=*")
    page.go_back()
    expect(page).to_have_url(re.compile("/p/case/reports/$"))
    page.on("download", lambda download: downloads.append(download))
    page.goto(page.url + "trend/?format=csv")
    with page.expect_download():
        running.run(Job.objects.latest("id").pk)
    page.wait_for_timeout(1300)
    assert len(downloads) == 1
