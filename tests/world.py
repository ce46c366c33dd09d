"""A small project with something in every state, for tests that walk all the pages. Its grades are model-written."""

import io
import json
from dataclasses import dataclass

from django.utils.timezone import localdate

from evaluation.domain import experiments
from evaluation.domain.decisions.deciding import Intent, sign
from evaluation.domain.tuning import begin_trial
from evaluation.domain.webhooks.outbox import address
from evaluation.models import Event
from evaluation.reporting.exports import FORMATS
from judging.connectors.rankers import ENGINES
from judging.connectors.sources import SOURCES
from judging.domain.captures.capturing import capture
from judging.domain.exports.exporting import EXPORTS
from judging.domain.imports import previews
from judging.domain.results.runs import add_run
from judging.domain.reviewing import disputes
from judging.domain.reviewing.grading import Action
from judging.domain.reviewing.snippets import check_snippet
from judging.formats.records import Hit, ListRecord
from judging.models import Snippet
from judging.views.upload_forms import TITLES
from tests.projects import compare, grade, item_of, person, put
from workbench.accounts.invitations import invite
from workbench.accounts.models import Role
from workbench.accounts.projects import create_project
from workbench.jobs.running import run_now

PACK = """task,query,acceptance,role,locale,group,critical,holdout
rotate,rotate secret,Can replace the secret.,admin,en,Security,yes,
rotate,change secret,,,,,,
export,export data,Can download everything.,,,Account,,
"""
HOLDOUT = "task,query,acceptance,group,holdout\nsealed,close account,Can close it.,Account,yes\n"
QUERIES = ["rotate secret", "change secret", "export data", "close account"]
# What only a lead may know. Each is unlike any other text on any page.
RUNS = ("ranker-quokka", "ranker-axolotl")
SETTINGS = {"boost": "setting-narwhal"}
SITE = "http://127.0.0.1:9/docs/"  # Saved, and never called.
LISTS = (["a", "b", "c", "d", "e"], ["f", "e", "g", "c"])


@dataclass
class World:
    project: object
    people: dict
    samples: dict


def corpus(wording="plain"):
    def page(doc):
        text = f"Page {doc} in {wording if doc == 'b' else 'plain'} words."
        html = f"<main><h1>Title {doc}</h1><h2 id='part'>Part</h2><p>{text}</p></main>"
        return {"id": doc, "url": f"https://docs.example.org/{doc}", "title": f"Title {doc}", "html": html}

    return "\n".join(json.dumps(page(doc)) for doc in "abcdefgh")


def build(lists=LISTS):
    project = create_project("world")
    people = {role.label: person(project, f"the-{role.label}", role) for role in Role}
    other = people["other"] = person(project, "colleague")
    put(project, "corpus", corpus("older"), name="first")
    put(project, "pack", PACK)
    put(project, "judgments", "task,doc,anchor,grade\nexport,b,part,1")
    put(project, "corpus", corpus(), name="second")
    for name, docs in zip(RUNS, lists, strict=True):
        hits = [Hit(doc, anchor="part", snippet=f"About <em>{doc}</em>") for doc in docs]
        records = [ListRecord(0, query, "", hits) for query in QUERIES]
        add_run(project, records, name=name, snapshot="second", settings=SETTINGS)
    comparison = compare(project, *RUNS)

    def item(doc):
        return item_of(project, "rotate", f"{doc}#part")

    grade(people["reviewer"], item("a"), 2)
    grade(other, item("a"), 0, reason="reason-of-a-colleague")
    grade(other, item("b"), 1, risk=True, reason="risk-of-a-colleague")
    grade(other, item("c"), action=Action.UNSURE, reason="doubt-of-a-colleague")
    grade(people["reviewer"], item("d"), 1, codes=("step",))
    disputes.rule(people["editor"], {item("e").key: 0}, grade=2, reason="ruling-of-an-editor")
    check_snippet(other, Snippet.objects.get(task__case_id="rotate", destination__doc="a").key, misleading=True)
    put(project, "judgments", "task,doc,anchor,grade\nrotate,f,part,2", model="model-of-a-vendor")
    # Signed on the reverse pair before there is a holdout, so that `comparison` stays sealed and its pool open.
    intent = Intent("hold", "the-lead", "reason-of-a-lead", override=True)
    decision = sign(compare(project, *reversed(RUNS)), intent)
    put(project, "pack", HOLDOUT)
    put(project, "ranker", 'name = "ranker-pangolin"\nengine = "sqlite-fts5"')
    ranker = project.rankers.get()
    trial, arguments = begin_trial(ranker, {"title": [3]})
    job = run_now(project, capture, arguments, title="Try weights")
    source = project.sources.create(name="docs", kind="crawl", settings=SOURCES["crawl"].checked({"url": SITE}))
    upload = previews.begin(project, "sheet.csv", io.BytesIO(b"query,doc,grade\nexport data,a,7"))
    previews.attempt(upload, commit=False, by="the-lead")()
    webhook = project.webhooks.create(url=SITE, events=Event.values, secret="whsec_c2VjcmV0", by="the-lead")
    delivery = address(webhook, Event.POOL_JUDGED, {"runs": RUNS}, due_at=None)
    design = dict.fromkeys(("name", "unit", "assignment", "traffic", "event"), "Titles") | {"figure": "rate"}
    design |= {"control": "a", "treatment": "b", "treatment_percent": 50, "better": "higher", "decision": decision}
    experiment = experiments.record(project, by="the-lead", first_day=localdate(), last_day=localdate(), **design)
    units = "unit,arm,events\n" + "".join(f"u{n},{'ab'[n % 2]},{n % 3}\n" for n in range(80))
    experiments.read(experiment, "units.csv", io.BytesIO(units.encode()), by="the-lead")()
    token = invite(project, "newcomer", Role.REVIEWER).split("/")[-2]

    samples = {
        "slug": [project.slug],
        "key": [item(doc).key for doc in "abcef"] + [item_of(project, "export", "b#part").key],
        "task_id": list(project.tasks.order_by("id").values_list("pk", flat=True)),
        "reviewer_id": [other.pk],
        "member_id": [other.member.pk],
        "invitation_id": [project.invitations.get().pk],
        "pool_id": [comparison.pool_id],
        "comparison_id": [comparison.pk],
        "decision_id": [decision.pk],
        "experiment_id": [experiment.pk],
        "run_id": [comparison.baseline_id],
        "ranker_id": [ranker.pk],
        "engine": list(ENGINES),
        "trial_id": [trial.pk],
        "job_id": [job.pk],
        "snapshot_id": list(project.snapshots.values_list("pk", flat=True)),
        "document_id": [project.document_set.get(doc="a").pk],
        "source_id": [source.pk],
        "source_kind": list(SOURCES),
        "upload_id": [upload.pk],
        "import_id": [project.imports.last().pk],
        "webhook_id": [webhook.pk],
        "delivery_id": [delivery.pk],
        "report_format": list(FORMATS),
        "token": [token],
        "kind": list(TITLES),
        "what": sorted({what for what, _ in EXPORTS}),
        "format": sorted({format for _, format in EXPORTS}),
    }
    return World(project, people, samples)
