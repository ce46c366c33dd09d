import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from judging.domain.exports.exporting import export
from judging.domain.status import status
from tests.importing.sites import corpus
from tests.projects import pool, put, report
from workbench.accounts.projects import create_project

pytestmark = pytest.mark.django_db


def queries_per_step(tasks):
    project, rows = create_project(f"p{tasks}"), [(f"q{n // 2}", f"d{n}") for n in range(2 * tasks)]
    steps = {
        "corpus": lambda: put(project, "corpus", corpus(**{doc: doc for _, doc in rows})),
        "run": lambda: put(project, "run", "query,doc\n" + "".join(f"{q},{doc}\n" for q, doc in rows), name="r"),
        "pool": lambda: pool(project, "r"),
        "grades": lambda: put(project, "judgments", "query,doc,grade\n" + "".join(f"{q},{d},2\n" for q, d in rows)),
        "report": lambda: report(project, "r", "r"),
        "status": lambda: status(project),
        "export": lambda: export(project, "judgments").close(),
        "new content": lambda: put(project, "corpus", corpus(**{doc: "changed" for _, doc in rows})),
    }
    counts = {}
    for name, step in steps.items():
        with CaptureQueriesContext(connection) as captured:
            step()
        counts[name] = len(captured)
    return counts


def test_no_step_makes_a_query_per_row():
    few, many = queries_per_step(60), queries_per_step(180)
    # SQLite takes new tasks some seventy to a statement.
    assert many == pytest.approx(few, abs=2)
