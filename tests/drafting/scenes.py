"""Projects with logs whose counts a test states."""

import csv
import io

from judging.domain.imports.importing import import_file
from judging.domain.tasks.drafting import Order
from judging.domain.tasks.sampling import sample_log
from workbench.accounts.projects import create_project

# Query n of 200 is searched 1000 // n times. Their numbers differ, so none is a spelling of another.
ZIPF = {f"topic {number}": 1000 // number for number in range(1, 201)}


def add_log(project, counts, name="log.csv", **empty):
    """`empty` names the queries whose searches all found nothing."""
    text = io.StringIO()
    rows = [(query, searches, 0 if query in empty else 5) for query, searches in counts.items()]
    csv.writer(text).writerows([("query", "searches", "results"), *rows])
    import_file(project, "log", name, io.BytesIO(text.getvalue().encode()), options={})


def logged(counts=ZIPF, slug="logged", **empty):
    project = create_project(slug)
    add_log(project, counts, **empty)
    return project


def sample(project, **order):
    return sample_log(project, Order(**order), by="ada").outcome


def group(project, name):
    """Each task's queries and volume."""
    tasks = project.tasks.filter(retired=False).order_by("id")
    return [(*task.queries, task.volume) for task in tasks if name in task.groups]


def pack_of(project):
    return list(project.tasks.order_by("id").values_list("case_id", "queries", "groups", "holdout", "volume"))
