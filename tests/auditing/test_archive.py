from datetime import timedelta
from urllib.parse import urlencode

import pytest
from django.db import connection, transaction
from django.utils import timezone

from evaluation.domain import changes
from evaluation.domain.webhooks import outbox
from evaluation.models import Event, Watch
from judging.domain.captures import capturing
from judging.domain.configuring import configure
from tests import world as worlds
from tests.auditing.tables import contents
from tests.projects import grade, item_of, put
from tests.routes import with_token
from workbench.accounts.archiving import WRITTEN_BY_READING, Archived, archive, frozen_tables, unarchive
from workbench.accounts.projects import project_named

API = "/api/v1/projects/world"


def test_commands_read_an_archived_project_and_cannot_change_it(world, workbench, tmp_path):
    def run(*arguments, status=0):
        with transaction.atomic():
            done = workbench(*arguments, status=status)
        connection.execute_wrappers.clear()
        return done

    reads = [
        ("status", "world"),
        ("report", "world", *worlds.RUNS, "--json"),
        ("export", "judgments", "world"),
        ("export", "fixture", "world", worlds.RUNS[0], tmp_path / "fixture"),
        ("withdraw", "world"),
    ]
    usual = [run(*each).out for each in reads]
    run("project", "archive", "world")
    assert (run("project", "list").out, run("project", "list", "--archived").out) == ("", "world\n")
    before = contents("accounts_auditentry", *WRITTEN_BY_READING)
    assert [run(*each).out for each in reads] == usual
    files = {"pack": "query\nnew", "policy": "tolerance = 0.5", "ranker": 'engine = "sqlite-fts5"', "log": "query\nnew"}
    for kind, text in files.items():
        (tmp_path / kind).write_text(text)
    for change in (
        *(("import", kind, "world", tmp_path / kind) for kind in files),
        ("capture", "world", "ranker-pangolin", "--name", "again"),
        ("report", "world", worlds.RUNS[0], worlds.RUNS[0]),
        ("decide", "world", *worlds.RUNS, "hold", "--by", "Lee", "--reason", "No.", "--override"),
        ("withdraw", "world", world.project.imports.filter(kind="judgments").last().pk),
        ("model", "set", "world", "--url", worlds.SITE, "--model", "tiny"),
    ):
        assert "workbench project unarchive world" in run(*change, status=2).err, change
    assert contents("accounts_auditentry", *WRITTEN_BY_READING) == before
    run("project", "unarchive", "world")
    run("import", "pack", "world", tmp_path / "pack")
    assert world.project.tasks.count() == 4


def test_a_write_that_began_before_the_archiving_is_refused(world):
    item, before = item_of(world.project, "export", "a#part"), contents("accounts_")
    archive(project_named("world"))
    for write in (
        lambda: grade(world.people["reviewer"], item, 2),
        lambda: configure(world.project, name="Renamed"),
        lambda: put(world.project, "pack", "query\nnew"),
    ):
        world.project.archived_at = None  # As it was read.
        with pytest.raises(Archived):
            write()
    assert contents("accounts_") == before and project_named("world").name == "world"


def test_an_unsent_grade_is_not_acknowledged_and_is_taken_once_the_project_is_back(world, signed_in):
    reviewer, item = world.people["reviewer"], item_of(world.project, "export", "a#part")
    client, lead = signed_in(reviewer), signed_in(world.people["lead"])
    form = {"user": reviewer.member.user_id, "save": urlencode({"item": item.key, "grade": 2, "token": "once"})}
    assert client.get("/p/world/judge/").status_code == 200
    lead.post("/p/world/settings/archive/", {"do": "archive"})
    assert client.get("/p/world/judge/").status_code == 423
    assert client.post("/p/world/judge/exchange/", form).status_code == 423 and not item.judgments.exists()
    assert "This project is archived" in client.get("/p/world/").text
    assert [each.project.slug for each in client.get("/").context["archived"]] == ["world"]
    lead.post("/p/world/settings/archive/", {"do": "unarchive"})
    assert client.post("/p/world/judge/exchange/", form).json()["refused"] == []
    assert item.judgments.get().grade == 2
    assert list(
        world.project.audit_entries.filter(by="the-lead", action="project").values_list("detail", flat=True)
    ) == [
        "Archived project 'world'.",
        "Brought project 'world' back from the archive.",
    ]


def test_the_gate_answers_for_a_comparison_that_has_begun_and_members_can_still_be_removed(world, signed_in):
    lead = with_token(world.people["lead"].member.user)

    def gate(baseline, candidate):
        return lead.post(f"{API}/gate", {"baseline": baseline, "candidate": candidate}, "application/json")

    usual = gate(*worlds.RUNS).json()
    assert lead.generic("POST", f"{API}/archive").json()["archived_at"]
    assert gate(*worlds.RUNS).json() == usual
    assert gate(worlds.RUNS[0], worlds.RUNS[0]).json()["error"] == "archived"
    signed_in(world.people["lead"]).post(f"/p/world/members/{world.samples['member_id'][0]}/", {"remove": "1"})
    assert not world.project.members.filter(user__username="colleague").exists()
    assert lead.delete(f"{API}/archive").json()["archived_at"] is None


def test_nothing_runs_by_itself_until_the_project_is_back(world):
    project, past = world.project, timezone.now() - timedelta(hours=1)
    project.rankers.update(every_hours=1, due_at=past)
    project.jobs.update(state="running")
    outbox.address(project.webhooks.get(), Event.POOL_JUDGED, {}, due_at=past)
    Watch.objects.create(project=project, mark="", rests_until=past)

    def under_way():
        capturing.start_due()
        jobs = project.jobs.filter(state__in=("waiting", "running"))
        return [jobs.exists(), any(changes.to_plan()), any(outbox.stirred()), outbox.due().exists()]

    assert archive(project) == "Archived project 'world', and cancelled 1 unfinished job."
    assert under_way() == [False] * 4
    unarchive(project)
    assert under_way() == [True] * 4


@pytest.mark.django_db
def test_every_table_of_the_apps_is_guarded_but_for_the_traces_of_reading():
    tables = {name for name in contents() if name.startswith(("judging_", "evaluation_", "jobs_"))}
    assert tables - frozen_tables() == WRITTEN_BY_READING


def test_traffic_that_nobody_had_looked_at_can_be_read(world, signed_in):
    put(world.project, "log", "query,count,date\nrotate secret,5,2026-03-01")
    archive(world.project)
    lead = world.people["lead"]
    for page in ("online/", f"decisions/{world.samples['decision_id'][0]}/online/"):
        assert signed_in(lead).get(f"/p/world/{page}").status_code == 200
    assert with_token(lead.member.user).get(f"{API}/traffic").status_code == 200
