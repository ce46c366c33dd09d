"""Projects to sign and export, and ways to open what comes out. The grades are model-written."""

import hashlib
import io
import json
import zipfile

from evaluation.domain.decisions.deciding import Intent, bundle_of, sign
from evaluation.domain.decisions.fixtures import fixture_files
from evaluation.portable.fixture import write_folder
from judging.domain.results.runs import find_run
from judging.domain.reviewing import disputes
from tests.data import CASES
from tests.importing.sites import small_project
from tests.projects import compare, grade, item_of, load_case, person, put
from workbench.accounts.models import Role

ANCHORS, AVERAGE = CASES / "anchors", CASES / "better-average"
HOLDOUT_PACK = "task,query,holdout,group\nt,reset key,no,shown\nsecret-task,secret query,yes,secret-group\n"


def with_holdout(new="b"):
    """The open task is unchanged. The sealed one has its answer, a, first in the baseline and `new` in the other."""
    project = small_project(pooled=(), pack=HOLDOUT_PACK)
    put(project, "run", "query,doc\nreset key,a\nsecret query,a\n", name="old")
    put(project, "run", f"query,doc\nreset key,a\nsecret query,{new}\n", name="new")
    put(project, "judgments", "task,doc,grade\nt,a,2\nsecret-task,a,2\nsecret-task,b,0\n")
    return project


def argued_over():
    """The anchors case with a dispute that is open, one that is ruled on, a correction and a risk flag."""
    project = load_case("anchors", judged=True)
    put(project, "judgments", ANCHORS / "second-opinion.csv")
    lead = person(project, "lee", Role.LEAD)
    for value in (1, 0):
        grade(lead, item_of(project, "e401", "glossary"), value)
    disputes.rule(lead, {item_of(project, "rotate", "secrets#rotate").key: 0}, grade=2, reason="It names each step.")
    return project


def signed(project, choice="hold", **said):
    return sign(compare(project), Intent(choice, **{"by": "lee", "reason": "As agreed."} | said))


def members(decision):
    with zipfile.ZipFile(io.BytesIO(bundle_of(decision))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def mended(files):
    """The members, with a manifest that matches them."""
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in files.items() if name != "manifest.json"}
    return files | {"manifest.json": json.dumps(json.loads(files["manifest.json"]) | {"sha256": hashes}).encode()}


def zip_of(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer


def export(project, folder, baseline="old", **options):
    write_folder(folder, fixture_files(find_run(project, baseline), **options))
    return folder


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}
