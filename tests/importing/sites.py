"""Small projects, written out in the tests that use them."""

import json

from django.apps import apps

from judging.models import State
from tests.projects import pool, put
from workbench.accounts.projects import create_project

PACK = "task,query,acceptance\nt,reset key,The key is replaced.\n"


def corpus(*records, **texts):
    """JSON Lines of these records, and of a page with a URL for each text."""
    pages = [{"id": doc, "url": f"https://docs.example.org/{doc}/", "text": text} for doc, text in texts.items()]
    return "".join(json.dumps(record) + "\n" for record in (*records, *pages))


def run_of(*docs, query="reset key", column="doc"):
    return f"query,{column}\n" + "".join(f"{query},{doc}\n" for doc in docs)


def small_project(documents=None, pooled=("a", "b"), slug="small", pack=PACK, **settings):
    """One task, the pages a, b and c unless `documents` says otherwise, and a pooled run called `old`."""
    project = create_project(slug, **settings)
    if documents != "":
        put(project, "corpus", documents or corpus(a="Alpha", b="Beta", c="Gamma"), name="first")
    put(project, "pack", pack)
    if pooled:
        put(project, "run", run_of(*pooled), name="old")
        pool(project, "old")
    return project


def states(project):
    """The state and grade in force of each current item, by destination."""
    items = project.items.filter(current=True)
    return {str(item.destination): (State(item.state).label, item.grade) for item in items}


def everything():
    """Every stored row, to show that a refusal left nothing behind."""
    models = (model for app in ("accounts", "judging", "evaluation") for model in apps.get_app_config(app).get_models())
    return {model.__name__: list(model.objects.order_by("pk").values()) for model in models}
