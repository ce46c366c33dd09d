"""Files into and out of a project."""

import io
import json

from judging.domain.exports.exporting import export
from judging.domain.imports.importing import import_file
from judging.models import Judgment


def take(project, kind, content, *, format="", columns=None, **options):
    data = json.dumps(content) if isinstance(content, dict) else content
    stream = io.BytesIO(data.encode() if isinstance(data, str) else data)
    return import_file(project, kind, "file", stream, format=format, columns=columns, options=options)


def given(project, what, format="csv", **options):
    with export(project, what, format, **options) as file:
        return file.read()


def said(project, *more):
    judgments = Judgment.objects.filter(reviewer__project=project, current=True)
    return set(judgments.values_list("item__destination__doc", "reviewer__name", "grade", *more))
