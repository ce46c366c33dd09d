"""`first-release.zip` is the anchors case as the first release stored it. The expected values are what that gave."""

import hashlib
import io
import json
import os
import sys
import threading
import zipfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from django.core.management import call_command
from django.db import connection

from evaluation.domain.decisions.deciding import bundle_of
from evaluation.domain.decisions.verifying import verify
from evaluation.models import Decision
from judging.domain.imports import previews
from tests.install import Install, new_database
from tests.judging.scenes import scene
from tests.projects import grade, person
from tests.world import RUNS
from workbench.accounts.invitations import first_account_link
from workbench.accounts.models import Project
from workbench.accounts.projects import create_project
from workbench.backups.writing import write_backup
from workbench.bar import silent
from workbench.jobs.models import Job, Upload
from workbench.jobs.running import retry_now

FIRST_RELEASE = Path(__file__).parent / "first-release.zip"


def members(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rows(file):
    return {name: [*map(json.loads, data.splitlines())] for name, data in members(file).items() if "tables/" in name}


@pytest.fixture
def other_kind(tmp_path):
    """An install that has never been migrated, on the database that the tests are not on."""
    with ExitStack() as stack:
        install = Install(tmp_path / "other")
        if connection.vendor == "sqlite":
            if not (server := os.environ.get("WORKBENCH_TEST_POSTGRES")):
                pytest.skip("set WORKBENCH_TEST_POSTGRES to the URL of a PostgreSQL server that tests may use")
            install.environment["DATABASE_URL"] = stack.enter_context(new_database(server))
        yield install


def test_the_other_database_gives_identical_reports_histories_and_bundles(world, workbench, other_kind, tmp_path):
    first, second = tmp_path / "first.zip", tmp_path / "second.zip"
    workbench("backup", first)
    assert first.stat().st_mode & 0o777 == 0o600 and sorted(tmp_path.iterdir()) == [first]
    other_kind.run("restore", first)
    other_kind.run("backup", second)
    assert rows(second) == rows(first)
    assert rows(first)["tables/evaluation.archive.jsonl"] and "tables/jobs.chunk.jsonl" not in rows(first)
    for command in (["report", "world", *RUNS, "--json"], ["export", "judgments", "world"]):
        assert other_kind.run(*command).stdout.splitlines() == workbench(*command).out.splitlines()
    other_kind.run("project", "create", "next")  # New rows take numbers after the restored ones.


@pytest.mark.django_db(transaction=True)
def test_what_the_first_release_stored_still_opens_after_a_damaged_copy_was_refused(workbench, tmp_path):
    first_account_link()
    with zipfile.ZipFile(tmp_path / "short.zip", "w") as archive:
        for name, data in members(FIRST_RELEASE).items():
            archive.writestr(name, data.partition(b"\n")[2] if "judging.judgment." in name else data)
    said = workbench("restore", tmp_path / "short.zip", status=2).err
    assert "judging.judgment cannot be loaded (it has 8 rows of 9)" in said and not Project.objects.exists()

    workbench("restore", FIRST_RELEASE)
    report = workbench("report", "case", "old", "new", "--json").json
    assert (report["verdict"], report["open"]["disputed"]) == ("review", 2)
    assert [report["measures"]["RR@3"][side] for side in ("baseline", "candidate")] == pytest.approx([1 / 4, 1 / 3])
    bundle = bundle_of(Decision.objects.get())
    assert hashlib.sha256(bundle).hexdigest().startswith("45679720b1ebbeaf") and verify("b", io.BytesIO(bundle))
    assert hashlib.sha256(workbench("export", "judgments", "case").out.encode()).hexdigest().startswith("48211995ef35")
    assert "not empty" in workbench("restore", FIRST_RELEASE, status=2).err


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "format version 2"),
        ({"format": "other"}, "not a backup"),
        ({"migrations": [["judging", "9999_later"]]}, "later release"),
        (None, "not a whole backup"),
    ],
)
def test_a_file_that_cannot_be_loaded_is_refused_with_the_cause(workbench, tmp_path, change, cause):
    with zipfile.ZipFile(file := tmp_path / "backup.zip", "w") as archive:
        archive.writestr(
            "manifest.json", json.dumps(json.loads(members(FIRST_RELEASE)["manifest.json"]) | (change or {}))
        )
    if not change:
        file.write_bytes(FIRST_RELEASE.read_bytes()[:20_000])
    assert cause in workbench("restore", file, status=2).err


@pytest.mark.django_db(transaction=True)
def test_a_grade_given_during_a_backup_is_not_held_up_and_is_not_half_in_it():
    project, file = scene(1, 2), io.BytesIO()
    ann, item = person(project, "ann"), project.items.first()

    def judge():
        grade(ann, item, 2)
        connection.close()

    def report(table, done, total):
        if (table, done) == ("judging.item", 0):
            (thread := threading.Thread(target=judge)).start()
            thread.join(20)

    write_backup(file, report)
    assert item.grade == 2 and rows(file)["tables/judging.judgment.jsonl"] == []
    assert write_backup(io.BytesIO(), silent)["tables"]["judging.judgment"]["rows"] == 1


def test_a_backup_never_makes_a_database_or_replaces_one(install, tmp_path):
    assert "There is no database" in install.run("backup", tmp_path / "backup.zip", status=2).stderr
    install.home.mkdir()
    (database := install.home / "workbench.sqlite3").touch()
    assert "cannot be the backup" in install.run("backup", database, status=2).stderr


@pytest.mark.django_db(transaction=True)
def test_a_restored_job_does_not_import_a_later_upload_that_has_its_file_s_number(workbench, tmp_path):
    project = create_project("docs")
    number = previews.begin(project, "meant.csv", io.BytesIO(b"query\nmeant"), "pack").pk
    work, arguments = "judging.domain.imports.previews.attempt_as_job", {"upload_id": number, "commit": True}
    project.jobs.create(work=work, arguments=arguments, state=Job.State.CANCELLED)
    workbench("backup", tmp_path / "backup.zip")
    call_command("flush", interactive=False)
    workbench("restore", tmp_path / "backup.zip")
    later = previews.begin(project, "later.csv", io.BytesIO(b"query\nonly previewed"), "pack")
    if later.pk != number:  # A new database would count from 1 again.
        Upload.objects.create(pk=number, project=project, name=later.name, size=later.size, details=later.details)
        later.chunks.update(upload=number)
    retry_now(Job.objects.get())
    assert not project.tasks.exists() and "Upload it again" in Job.objects.get().summary


@pytest.mark.django_db
def test_a_file_that_standard_output_goes_to_is_closed_to_others(tmp_path, monkeypatch):
    with (file := tmp_path / "backup.zip").open("w") as stream:
        file.chmod(0o644)
        monkeypatch.setattr(sys, "stdout", stream)
        call_command("backup", "-")
    assert file.stat().st_mode & 0o777 == 0o600 and "manifest.json" in members(file)
