"""A stored job names its work by a dotted path, and these functions have moved."""

from typing import Any

from django.db import migrations

MOVED = {
    "capturing.capture": "captures.capturing.capture",
    "drafts.attempt_as_job": "imports.previews.attempt_as_job",
    "unattended.import_as_job": "imports.api_uploads.import_as_job",
    "sources.freeze_source": "snapshots.sources.freeze_source",
    "suggesting.suggest": "suggestions.suggesting.suggest",
}


def follow(apps: Any, editor: Any) -> None:
    jobs = apps.get_model("jobs", "Job").objects.using(editor.connection.alias)
    for old, new in MOVED.items():
        jobs.filter(work=f"judging.domain.{old}").update(work=f"judging.domain.{new}")


class Migration(migrations.Migration):
    dependencies = [("judging", "0008_reviews_index"), ("jobs", "0002_output")]
    operations = [migrations.RunPython(follow)]
