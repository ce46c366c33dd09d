import csv
import gzip
import io
from collections import Counter
from datetime import timedelta

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from evaluation.domain.withdrawals import withdraw_import
from judging.domain.imports import previews
from judging.models.log import Preference, ShownList, Traffic
from tests.api.scripts import Script
from tests.data import public_data
from tests.projects import person, put
from workbench.accounts.models import Role
from workbench.accounts.projects import create_project
from workbench.errors import BadFile
from workbench.jobs import running, uploads

MARCH = "date,query,shown,doc\n2024-03-05,keys,a|b,b\n2024-03-06,keys,a|b,\n2024-03-06,Kees,[],\n"
LATER = "date,query,results\n2024-03-06,keys,0\n2024-03-09,export,3\n"
PEOPLE = (
    "Exported by zed-the-admin\n\nWhen,Who,ip,Typed,search_id,doc,shown\n"
    "2024-03-05,zed-77,192.0.2.7,zed@example.org login,zed-s1,/b?uid=zed,/a?session=zed|/b?uid=zed\n"
)


@pytest.fixture
def project(db):
    return create_project("logs")


def totals(project):
    return {each.text: (each.searches, each.empty) for each in project.logged_queries.all()}


def everything_stored():
    models = (model for model in apps.get_models() if model.__name__ != "Chunk")
    return str([list(model._base_manager.values()) for model in models])


def test_logs_add_up_and_a_withdrawal_puts_the_totals_right(project):
    revision = project.revision
    put(project, "log", MARCH)
    assert "overlap those of 'log.txt'" in put(project, "log", LATER).notes[-1]
    assert totals(project) == {"keys": (3, 1), "Kees": (1, 1), "export": (1, 0)}
    assert project.logged_queries.get(folded="kees").traffic.get().day.isoformat() == "2024-03-06"
    assert list(Preference.objects.values_list("query__text", "clicked", "skipped", "times")) == [("keys", "b", "a", 1)]
    assert ShownList.objects.get().results == ["a", "b"]

    assert "3 searches taken out" in withdraw_import(project, project.logs.first().source_id).summary
    assert totals(project) == {"keys": (1, 1), "export": (1, 0)}
    assert (Traffic.objects.count(), Preference.objects.count(), ShownList.objects.count()) == (2, 0, 0)
    assert put(project, "log", MARCH).changed
    project.refresh_from_db()
    assert project.revision == revision


def test_the_same_log_again_a_dry_run_and_a_fault_change_nothing(project, tmp_path):
    put(project, "log", MARCH)
    before, file = everything_stored(), tmp_path / "again.gz"
    file.write_bytes(gzip.compress(MARCH.encode()))
    assert not put(project, "log", file).changed
    file.write_text(LATER)
    call_command("import", "log", project.slug, str(file), "--dry-run", stdout=(said := io.StringIO()))
    assert "2 searches for 2 queries" in said.getvalue()
    with pytest.raises(BadFile, match=r"log\.txt, line 4"):
        put(project, "log", LATER + "soon,keys,1\n")
    assert everything_stored() == before


def test_a_list_of_searches_that_found_nothing_adds_no_volume_and_counts_none_twice(project):
    put(project, "log", "search,count,nbHits\nkeys,9,4\nkees,3,0\n")
    put(project, "log", "search,count,withFilterCount\nkees,3,0\nkeys,1,1\nkyes,2,0\n")
    assert totals(project) == {"keys": (9, 1), "kees": (3, 3), "kyes": (0, 2)}


def test_the_bing_log_keeps_every_count(project):
    file, expected = public_data("exports/queries/bing_QueriesByCountry_2020-01.tsv.gz"), Counter()
    with gzip.open(file, "rt", encoding="utf-8") as text:
        for row in csv.DictReader(text, delimiter="\t"):
            expected[" ".join(row["Query"].split())] += int(row["PopularityScore"])
    put(project, "log", file)
    assert dict(project.logged_queries.values_list("text", "searches")) == expected


@pytest.mark.parametrize("as_job", [False, True])
def test_the_browser_maps_columns_and_nothing_stored_names_a_reader(project, signed_in, monkeypatch, as_job):
    monkeypatch.setattr(previews, "LARGE", 1 if as_job else 10**6)
    client = signed_in(person(project, "lena", Role.LEAD))

    def send(address, **form):
        client.post(address, form)
        for job in project.jobs.filter(state="waiting"):
            running.run(job.pk)
        stored = everything_stored()
        assert "zed-" not in stored and "zed@" not in stored and "=zed" not in stored and "192.0.2" not in stored

    send(reverse("upload", args=[project.slug, "log"]), file=SimpleUploadedFile("a.csv", PEOPLE.encode()))
    page = reverse("preview", args=[project.slug, project.uploads.get().pk])
    assert "xxx-99" in client.get(page).text
    form = {"kind": "log"} | {f"column{at}": "-" for at in range(7)} | {"column3": "query"}
    send(page, **form | {"column1": "date"}, do="preview")
    assert "line 4: the date" in client.get(page).text
    send(page, **form | {"column0": "date"}, do="preview")
    assert not project.logs.exists()
    send(page, **form | {"column0": "date"}, do="import")
    assert totals(project) == {"[email] login": (1, 0)}
    assert list(Preference.objects.values_list("clicked", "skipped")) == [("/b", "/a")]
    assert not project.uploads.exists()
    assert "1 of 1 led to a click" in client.get(reverse("logs", args=[project.slug])).text


def test_an_upload_is_known_as_a_log_and_is_soon_forgotten(project):
    for text in (MARCH, "query,volume\nkeys,3\n", '{"url": "https://a.org/", "status": 200, "text": "Keys"}'):
        previews.attempt(previews.begin(project, "a.csv", io.BytesIO(text.encode())), commit=False, by="")()
    assert [each.details["choices"]["kind"] for each in project.uploads.order_by("id")] == ["log", "pack", "corpus"]
    project.uploads.update(created_at=timezone.now() - timedelta(hours=2))
    uploads.tidy()
    assert {each.details["choices"]["kind"] for each in project.uploads.all()} == {"pack", "corpus"}


def test_only_its_own_job_keeps_a_log_past_its_hour_even_if_nobody_has_seen_that_it_is_one(project):
    _, _, read = (previews.begin(project, "a.csv", io.BytesIO(PEOPLE.encode()), kind) for kind in ("", "log", "log"))
    running.start(project, previews.attempt_as_job, {"upload_id": read.pk, "commit": True}, title="Import")
    project.uploads.update(created_at=timezone.now() - timedelta(hours=2))
    uploads.tidy()
    assert list(project.uploads.all()) == [read]


def test_a_small_log_from_a_script_is_never_written_to_the_database_unmasked(project):
    lead = Script(project, "lena", Role.LEAD)
    with CaptureQueriesContext(connection) as statements:
        lead.upload("log", "query\nzed@example.org login\n")
    assert totals(project) == {"[email] login": (1, 0)}
    assert not [each for each in statements if "jobs_chunk" in each["sql"]]


def test_a_script_imports_and_lists_logs(project):
    lead = Script(project, "lena", Role.LEAD)
    assert not lead.upload("log", MARCH, dry_run=True)["changed"]
    assert "line 2" in str(lead.upload("log", "date,query\n01/02/2024,keys", status=400))
    assert lead.all_of("/logs") == []
    lead.upload("log", MARCH)
    (log,) = lead.all_of("/logs")
    assert (log["searches"], log["queries"], log["first_day"], log["click_position"]) == (3, 2, "2024-03-05", 2)
    assert log["zero_result_rate"] == log["click_rate"] == pytest.approx(1 / 3)
