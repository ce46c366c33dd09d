"""Setting projects up in the tests' own database."""

import io

from evaluation.domain import comparing
from evaluation.domain.policies import import_policy
from judging.domain.captures.rankers import import_ranker
from judging.domain.imports.importing import import_file
from judging.domain.results.runs import find_run
from judging.domain.reviewing.grading import Answer, record
from judging.domain.reviewing.pooling import open_pool
from judging.domain.reviewing.reviewers import reviewer_of
from tests.data import CASES
from tests.install import PASSWORD
from workbench.accounts.members import add_member
from workbench.accounts.models import Role
from workbench.accounts.projects import create_project


def put(project, kind, content, **options):
    """Import a file, given as a path or as its text."""
    name, data = (f"{kind}.txt", content.encode()) if isinstance(content, str) else (content.name, content.read_bytes())
    if kind == "policy":
        return import_policy(project, name, io.BytesIO(data))
    if kind == "ranker":
        return import_ranker(project, name, io.BytesIO(data))
    return import_file(project, kind, name, io.BytesIO(data), options=options)


def load_case(case, *, runs=("old", "new"), judged=False, slug="case", **settings):
    """A worked case with its runs pooled to depth 3."""
    project, folder = create_project(slug, **settings), CASES / case
    for kind, file in (("corpus", "corpus.jsonl"), ("pack", "pack.csv"), ("policy", "policy.toml")):
        put(project, kind, folder / file)
    for name in runs:
        put(project, "run", folder / f"{name}.csv", name=name)
    pool(project, *runs, depth=3)
    if judged:
        put(project, "judgments", folder / "judgments.csv")
    return project


def pool(project, *runs, depth=10):
    return open_pool(project, [find_run(project, name) for name in runs], depth)[0]


def compare(project, baseline="old", candidate="new"):
    return comparing.begin(project, find_run(project, baseline), find_run(project, candidate))


def report(project, baseline="old", candidate="new", measures=()):
    return comparing.report(compare(project, baseline, candidate), measures)


def person(project, name, role=Role.REVIEWER):
    """The reviewer of a new member. `.member.user` is their account."""
    return reviewer_of(add_member(project, name, role, PASSWORD))


def item_of(project, task, destination):
    """The current item of a task for `doc` or `doc#anchor`."""
    doc, _, anchor = destination.partition("#")
    return project.items.get(current=True, task__case_id=task, destination__doc=doc, destination__anchor=anchor)


def grade(reviewer, item, value=None, **details):
    record(reviewer, Answer(item.key, grade=value, **details))
    item.refresh_from_db()
    return item
