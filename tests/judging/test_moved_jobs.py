from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.utils.module_loading import import_string

from workbench.accounts.projects import create_project

migration = import_module("judging.migrations.0009_moved_jobs")


@pytest.mark.django_db
def test_a_job_stored_by_an_earlier_release_still_finds_its_work():
    project = create_project("old")
    for work in migration.MOVED:
        project.jobs.create(work=f"judging.domain.{work}", arguments={}, title=work.partition(".")[2])
    migration.follow(apps, connection.schema_editor())
    assert [import_string(job.work).__name__ == job.title for job in project.jobs.all()] == [True] * 5
