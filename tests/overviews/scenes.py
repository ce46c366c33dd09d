"""Projects written as letters: a page is a letter, and a list is a word. Their grades are model-labelled."""

from judging.domain.results.runs import find_run
from tests.importing.sites import corpus
from tests.projects import put
from workbench.accounts.projects import create_project


def project_with(tasks, holdout=()):
    """The pages a to f on the snapshot `first`. Each task's one query is its ID."""
    project = create_project("p")
    freeze(project, "first")
    put(project, "pack", "task,query,holdout\n" + "".join(f"{t},{t},{'yes' * (t in holdout)}\n" for t in tasks))
    return project


def freeze(project, name, pages="abcdef", rewritten=""):
    put(
        project, "corpus", corpus(**{page: f"Page {page}" + " anew" * (page in rewritten) for page in pages}), name=name
    )


def run(project, name, **lists):
    rows = "".join(f"{query},{page}\n" for query, pages in lists.items() for page in pages or [""])
    put(project, "run", "query,doc\n" + rows, name=name, snapshot="latest")
    return find_run(project, name)


def judge(project, **grades):
    """`t="a2 b0"` grades two pages for the task t, on the newest snapshot."""
    rows = "".join(f"{task},{page},{grade}\n" for task, each in grades.items() for page, grade in each.split())
    put(project, "judgments", "task,doc,grade\n" + rows)
