"""Setting up the sample project, through the same operations that a team would use."""

import secrets

from django.core import signing
from django.db import transaction

from evaluation.demo import sample
from evaluation.domain import comparing
from evaluation.domain.forecasts import planning
from evaluation.domain.policies import import_policy
from judging.connectors.rankers import ENGINES
from judging.domain import connections
from judging.domain.captures import capturing
from judging.domain.configuring import configure
from judging.domain.imports.importing import import_file
from judging.domain.results.runs import find_run
from judging.domain.snapshots import freezing
from judging.models import Ranker
from workbench.accounts.members import add_member
from workbench.accounts.models import Project, Role
from workbench.accounts.projects import create_project
from workbench.jobs.running import run_now

SLUG = "demo"
GUIDELINES = """\
Read the marked section as the reader in the task would, and ask whether they could now finish.

A page that uses the query's words but does not help is a 0. A page for another API version or another role is a 0.

Flag a risk when following the page could lose data or weaken security for this reader, whatever its grade."""


@transaction.atomic
def load() -> Project:
    """The sample project, loaded if it is not there yet."""
    if project := Project.objects.filter(slug=SLUG).first():
        return project
    project = create_project(SLUG, name=f"{sample.PRODUCT} docs (sample)")
    configure(project, guidelines=GUIDELINES)
    freezing.freeze(project, freezing.prepare(project, sample.documents()))
    with (sample.FOLDER / "policy.toml").open("rb") as file:
        import_policy(project, "policy.toml", file)
    for kind in ("pack", "judgments"):
        with (sample.FOLDER / f"{kind}.csv").open("rb") as file:
            import_file(project, kind, f"{kind}.csv", file, options={})
    wanted = []
    for name, settings in sample.RANKERS.items():
        ranker, engine = (
            Ranker(project=project, name=name, sections=True, depth=sample.DEPTH),
            ENGINES[settings["engine"]],
        )
        connections.save(ranker, engine, engine.checked({"weights": settings["weights"]}), None)
        wanted.append(capturing.Wanted(ranker.pk, name))
    run_now(project, capturing.capture, capturing.plan(project, wanted), title=capturing.title_of(wanted))
    comparing.begin(project, *(find_run(project, name) for name in sample.RANKERS))
    planning.plan(project)
    return project


def open_accounts(project: Project) -> str:
    """Give each role an account named after it, and return their new password."""
    password = secrets.token_urlsafe(9)
    for role in Role:
        add_member(project, role.label, role, password)
    return password


def signer() -> signing.Signer:
    """Signs the links that open the demo's accounts."""
    return signing.Signer(salt="demo")
