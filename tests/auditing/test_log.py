import csv
import io
import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from django.db import connection, transaction
from django.utils.timezone import localdate

from evaluation.domain.policies import set_policy
from evaluation.domain.webhooks import delivering
from judging.domain.configuring import configure
from judging.domain.exports.exporting import export
from judging.domain.reviewing import disputes
from judging.domain.suggestions import endpoints
from tests import world as worlds
from tests.projects import item_of, load_case, person, put
from tests.routes import operations, routes, text_of, with_token
from workbench.accounts import audit, late_entries
from workbench.accounts.models import Role
from workbench.accounts.projects import create_project
from workbench.errors import Refused

API, PAGE = "/api/v1/projects/world", "/p/world/settings/audit/"


def news_of(project):
    """Makes a function that gives the entries since it was last called."""
    seen = [project.audit_entries.count()]

    def news():
        entries = list(project.audit_entries.order_by("id").values_list("by", "action", "detail"))
        seen.append(len(entries))
        return entries[seen[-2] :]

    return news


def test_an_entry_names_who_did_it_by_page_api_or_command(world, signed_in, workbench, tmp_path):
    lead, news, [comparison] = world.people["lead"], news_of(world.project), world.samples["comparison_id"]
    runs = " → ".join(worlds.RUNS)
    with_token(lead.member.user).put(f"{API}/policy", {"tolerance": 0.05}, "application/json")
    assert news() == [("the-lead", "policy", "Stored policy 2: tolerance from 0.01 to 0.05.")]
    for _ in range(2):
        signed_in(lead).post(f"/p/world/reports/{comparison}/reveal/")
    assert news() == [("the-lead", "reveal", f"Revealed 1 holdout task for {runs}.")]
    signing = ("hold", "--by", "Lee", "--reason", "Not yet.", "--override", "--bundle", tmp_path / "b.zip")
    workbench("decide", "world", *worlds.RUNS, *signing)
    decision = world.project.decisions.last()
    against = f"overriding the verdict {decision.verdict}" if decision.verdict != "hold" else "with the verdict"
    assert news() == [
        ("command line", "decision", f"Signed hold as Lee for {runs}, {against}: decision {decision.pk}."),
        ("command line", "export", f"Exported the bundle of decision {decision.pk}."),
    ]
    workbench("export", "fixture", "world", worlds.RUNS[0], tmp_path / "fixture")
    workbench("export", "run", "world", "--name", worlds.RUNS[0])
    assert [detail for _, _, detail in news()] == [
        "Exported a fixture with the baseline 'ranker-quokka'.",
        "Exported run 'ranker-quokka' as CSV.",
    ]


def test_every_file_that_a_page_or_the_api_hands_out_has_one_entry(world, signed_in):
    lead, news = world.people["lead"], news_of(world.project)
    samples = world.samples | {"what": ["pack"], "format": ["csv"]}
    pages = [each.urls(samples)[0] for each in routes() if each.arguments[-1:] in (("format",), ("run_id",))]
    pages += [f"/p/world/decisions/{samples['decision_id'][0]}/bundle.zip"]
    pages += [f"/p/world/reports/trend/?run={worlds.RUNS[0]}&format=csv"]  # Its view writes no entry of its own.
    calls = [
        each.urls(samples)[0] for each in operations() if each.name.startswith(("export", "download", "get_record"))
    ]
    assert len(pages) >= 5 and len(calls) >= 4
    for client, urls in ((signed_in(lead), pages), (with_token(lead.member.user), calls)):
        for url in urls:
            assert client.get(url).status_code == 200, url
            assert [entry[:2] for entry in news()] == [("the-lead", "export")], url


def test_rulings_in_bulk_or_from_a_file_are_one_entry_that_gives_no_grade_away(world):
    project, news = world.project, news_of(world.project)
    seen = {item_of(project, "rotate", f"{doc}#part").key: 0 for doc in "ab"}
    disputes.rule(world.people["editor"], seen, grade=2, reason="Both answer it.")
    assert news() == [("the-editor", "ruling", "Ruled on 2 items, in task 'rotate'.")]
    put(project, "judgments", "task,doc,anchor,grade\n" + "".join(f"sealed,{d},part,2\n" for d in "abc"), final=True)
    assert [entry[1:] for entry in news() if entry[1] != "import"] == [
        ("ruling", "Imported 3 rulings from judgments.txt.")
    ]


def test_an_import_and_its_withdrawal_are_logged_but_not_a_repeat_or_a_dry_run(world, workbench):
    news = news_of(world.project)
    for _ in range(2):
        put(world.project, "judgments", "task,doc,anchor,grade\nexport,a,part,2")
    number = world.project.imports.order_by("id").last().pk
    workbench("withdraw", "world", number, "--dry-run")
    workbench("withdraw", "world", number)
    assert [entry[1:] for entry in news()] == [
        (
            "import",
            f"Imported judgments.txt as import {number}. The file adds 1 judgment, superseding 0 earlier grades.",
        ),
        ("withdrawal", f"Withdrew import {number}, judgments.txt: 1 grade taken back."),
    ]


@pytest.mark.django_db
def test_what_is_refused_undone_or_unchanged_leaves_no_entry():
    project = load_case("better-average", judged=True)
    news, editor = news_of(project), person(project, "ed", Role.EDITOR)
    news()
    with pytest.raises(Refused):
        disputes.rule(editor, {project.items.first().key: 7}, grade=1, reason="Stale.")
    with transaction.atomic():
        set_policy(project, {"tolerance": 0.5})
        transaction.set_rollback(True)
    configure(project, reviews=project.reviews)
    endpoints.turn_off(project)
    with pytest.raises(Refused):
        export(project, "run", name="missing")
    assert news() == []


@pytest.mark.django_db
def test_settings_webhooks_and_the_model_are_logged_without_their_secrets(monkeypatch):
    monkeypatch.setenv("WORKBENCH_ALLOW_PRIVATE", "127.0.0.1")
    project = create_project("quiet")
    news, address = news_of(project), "http://127.0.0.1:9/hush"  # Saved, and never called.
    configure(project, reviews=2, link_template="https://example.org/{id}?key=hush")
    webhook = delivering.add_webhook(project, address, ["pool.judged"], "lena")
    delivering.switch(webhook, False)
    name = f"webhook {webhook.pk} to 127.0.0.1"
    delivering.remove_webhook(webhook)
    endpoints.configure(project, {"url": address, "model": "tiny"}, "sk-hush")
    endpoints.configure(project, {"url": f"{address}/v2", "cap": 5}, None)
    endpoints.turn_off(project)
    assert [detail for _, _, detail in news()] == [
        "Changed reviews from 1 to 2, link_template.",
        f"Added {name}, for pool.judged.",
        f"Switched {name} off.",
        f"Removed {name}.",
        "Set the model 'tiny' at 127.0.0.1. Saved a new key.",
        "Set the model 'tiny' at 127.0.0.1. Changed cap from 1000000 to 5, url.",
        "Turned the model off, and forgot its address and key.",
    ]


@pytest.mark.django_db
def test_the_page_the_file_the_api_and_the_command_filter_alike(signed_in, workbench):
    project, other = create_project("world"), create_project("other")
    lead = person(project, "lena", Role.LEAD)
    for number in range(120):
        audit.note(project, f"user{number % 2}", "ruling", f"=Entry <b>{number}</b>\n\0")
    audit.note(other, "user1", "ruling", "=Entry of another project")
    wanted = [f"=Entry <b>{number}</b>  " for number in range(1, 120, 2)]
    client, script, today = signed_in(lead), with_token(lead.member.user), localdate()
    only = {"action": "ruling", "by": "user1", "since": today, "until": today}

    pages = [client.get(PAGE, only | {"q": "entry", "page": page}) for page in (1, 2)]
    assert [entry.detail for page in pages for entry in page.context["page"]] == wanted[::-1]
    assert "&lt;b&gt;119" in pages[0].text and "Download 60 entries" in pages[0].text
    rows = csv.DictReader(io.StringIO(text_of(client.get("/p/world/data/export/audit.csv", only))))
    assert [row["detail"] for row in rows] == [f"'{each}" for each in wanted]
    assert [each["detail"] for each in script.get(f"{API}/audit", only).json()["results"]] == wanted
    printed = workbench("audit", "world", "--json", *(f"--{name}={value}" for name, value in only.items())).out
    assert [json.loads(line)["detail"] for line in printed.splitlines()] == wanted

    assert "No entry matches" in client.get(PAGE, {"until": "2001-01-01"}).text
    assert "From: Enter a valid date" in client.get(PAGE, {"since": "soon"}).text
    assert "Name a project" in workbench("audit", status=2).err


def test_an_export_does_not_wait_for_a_writer_and_is_logged_once(transactional_db, settings, tmp_path):
    settings.HOME, project = tmp_path, create_project("busy")
    news, kept = news_of(project), tmp_path / "late-audit-entries"
    if connection.vendor == "sqlite":
        writer, holding = sqlite3.connect(connection.settings_dict["NAME"]), "BEGIN IMMEDIATE"
    else:
        writer = connection.get_new_connection(connection.get_connection_params())
        holding = f"SELECT pg_advisory_xact_lock({project.pk}); UPDATE accounts_project SET revision = 1"
    with closing(writer):
        writer.execute(holding)
        export(project, "pack").close()
    if connection.vendor == "sqlite":
        assert news() == []
        shutil.copytree(kept, tmp_path / "copy")
        assert late_entries.catch_up() and not any(kept.iterdir())
        shutil.copytree(tmp_path / "copy", kept, dirs_exist_ok=True)  # As if killed before it removed the file.
    assert late_entries.catch_up()
    assert news() == [("command line", "export", "Exported the pack as CSV.")]
