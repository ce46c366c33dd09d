import hashlib
import io
import json
import re
import zipfile
from pathlib import Path

import pytest
from selectolax.lexbor import LexborHTMLParser

from evaluation.domain.decisions.deciding import bundle_of, record_of, verdict_today
from evaluation.domain.decisions.verifying import verify
from evaluation.portable.archive import seal, unseal
from judging.domain.reviewing.reviewers import set_aside
from tests import world as worlds
from tests.deciding.scenes import ANCHORS, argued_over, members, mended, signed, zip_of
from tests.importing.sites import corpus, run_of, small_project
from tests.projects import load_case, put
from workbench.errors import Refused

GOLDEN = Path(__file__).parent / "golden.zip"
with zipfile.ZipFile(GOLDEN) as archive:
    FILES = {name: archive.read(name) for name in archive.namelist()}


def refusal(files):
    with pytest.raises(Refused) as caught:
        verify("b.zip", files if isinstance(files, io.BytesIO) else zip_of(files))
    return str(caught.value)


def with_record(change):
    record = json.loads(FILES["record.json"])
    change(record)
    return mended(FILES | {"record.json": json.dumps(record).encode()})


def test_a_bundle_from_the_first_release_verifies_on_an_empty_install(install):
    assert hashlib.sha256(FILES["manifest.json"]).hexdigest() in install.run("verify", GOLDEN).stdout
    assert not install.home.exists()


def test_the_commands_agree_on_the_fingerprint_and_verify_asks_no_table(workbench, tmp_path, django_assert_num_queries):
    project, bundle = load_case("better-average", judged=True), tmp_path / "b.zip"
    done = workbench("decide", "case", "old", "new", "hold", "--by", "lee", "--reason", "Leak.", "--bundle", bundle)
    fingerprint = project.decisions.get().fingerprint
    with django_assert_num_queries(0):
        checked = workbench("verify", bundle, "--fingerprint", fingerprint)
    assert fingerprint in done.out and fingerprint in checked.out and not checked.err
    assert "not the bundle that you named" in workbench("verify", GOLDEN, "--fingerprint", fingerprint, status=2).err


def test_every_state_of_an_item_is_recomputed(db):
    project = worlds.build().project
    assert verify("b.zip", io.BytesIO(bundle_of(project.decisions.get()))).noise == []
    grades = members(project.decisions.get())["grades.jsonl"].splitlines()
    assert {json.loads(line)["state"] for line in grades} == {"unjudged", "stale", "disputed", "settled"}
    project = load_case("anchors", judged=True, reviews=2)
    put(project, "judgments", ANCHORS / "second-opinion.csv")
    set_aside(project.reviewers.get(name="second"), True)
    found = verify("b.zip", io.BytesIO(bundle_of(signed(project, override=True))))
    assert found.record["report"]["open"] == {"unjudged": 0, "stale": 0, "partial": 6, "disputed": 0}


def test_changing_any_one_grade_fails_even_with_the_manifest_mended():
    tried = set()
    for name, data in FILES.items():
        for found in re.finditer(rb'(?:grade": |highest": |class="grade"[^>]*>)(\d)', data):
            other = str((int(found[1]) + 1) % 3).encode()
            files = FILES | {name: data[: found.start(1)] + other + data[found.end(1) :]}
            assert name in refusal(files) and name in refusal(mended(files)), (name, found.start())
            tried.add(name)
    assert tried == {"judgments.jsonl", "rulings.jsonl", "grades.jsonl", "record.json", "record.html"}


def test_a_changed_frozen_page_fails_even_with_the_manifest_mended():
    page = next(name for name in FILES if name.startswith("pages/"))
    assert page in refusal(FILES | {page: b"Other words."})
    assert "pages/" in refusal(mended(FILES | {page: b"Other words."}))


def test_mending_the_records_hashes_too_still_leaves_the_state_or_figure_wrong():
    def forged(**changes):
        files = FILES | {f"{name}.jsonl": FILES[f"{name}.jsonl"].replace(*pair) for name, pair in changes.items()}
        record = json.loads(files["record.json"])
        record["sha256"] |= {f"{name}.jsonl": hashlib.sha256(files[f"{name}.jsonl"]).hexdigest() for name in changes}
        return refusal(mended(files | {"record.json": json.dumps(record).encode()}))

    lower = b'"grade": 2', b'"grade": 1'
    assert "'secrets#rotate' for task 'rotate' has grade 2, but" in forged(rulings=lower)
    assert "'delete' for task 'rotate' has flagged False, but" in forged(grades=(b'"flagged": true, ', b""))
    [flagged] = (line for line in FILES["grades.jsonl"].splitlines() if b"flagged" in line)
    assert "it lacks 'delete' for task 'rotate', which was judged" in forged(grades=(flagged, b""))
    demoted = b'["errors", "e401"]', b'["errors", "e500"], ["errors", "e401"]'
    assert re.search(r"record.json: report\.\S+ is recorded as", forged(candidate=demoted))


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda record: record["report"].update(verdict="hold"), "report.verdict"),
        (lambda record: record["report"]["measures"]["RR@3"].update(candidate=0.9), "measures.RR@3.candidate"),
        (lambda record: record["report"]["measures"]["RR@3"].update(p=0.01), "measures.RR@3.p"),
        (lambda record: record["report"]["measures"]["RR@3"].update(baseline=0.500001), "measures.RR@3.baseline"),
        (lambda record: record["report"]["measures"]["RR@3"].update(interval=[0.2, 0.5]), "measures.RR@3.interval"),
        (lambda record: record["judges"].pop(), "the length of judges"),
        (lambda record: record["disputes"].clear(), "the length of disputes"),
        (lambda record: record["report"]["tasks"].pop(), "the length of report.tasks"),
        (lambda record: record["decision"].update(override=not record["decision"]["override"]), "decision.override"),
        (lambda record: record.pop("report"), "record.json"),
    ],
)
def test_a_wrong_figure_is_named(change, named):
    assert named in refusal(with_record(change))


def test_other_wording_verifies_under_another_fingerprint_and_resampling_noise_is_pointed_out():
    def reword(record):
        record["report"]["summary"] = record["report"]["rules"]["risk"]["message"] = "In other words."
        record["report"]["measures"]["RR@3"]["p"] -= 0.001

    found = verify("b.zip", zip_of(with_record(reword)))
    assert [each.figure for each in found.noise] == ["report.measures.RR@3.p"]
    assert found.fingerprint != verify("b.zip", zip_of(FILES)).fingerprint


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_an_unsound_zip_is_refused_before_its_members_are_unpacked():
    twice = zip_of(FILES)
    with zipfile.ZipFile(twice, "a") as archive:
        archive.writestr("grades.jsonl", FILES["grades.jsonl"])
    newer = FILES["manifest.json"].replace(b'"version": 1', b'"version": 2')
    assert "grades.jsonl: the zip holds it more than once" in refusal(twice)
    assert "../extra.txt: the manifest does not list it" in refusal(FILES | {"../extra.txt": b"x"})
    assert "would unpack" in refusal(FILES | {"pack.jsonl": bytes(30_000_000)})
    assert "pack.jsonl: the manifest lists it" in refusal({n: d for n, d in FILES.items() if n != "pack.jsonl"})
    assert "Upgrade" in refusal(FILES | {"manifest.json": newer})
    assert "not a zip file" in refusal(io.BytesIO(GOLDEN.read_bytes()[:500]))
    assert "no manifest.json" in refusal({"notes.txt": b"x"})


def test_sealing_is_repeatable_and_never_makes_what_looks_like_a_bomb():
    files = {"b.txt": b" " * 20_000_000, "a.txt": b"a"}
    bundle, fingerprint = seal(files)
    assert seal(dict(reversed(files.items())))[0] == bundle
    assert unseal(io.BytesIO(bundle)) == (files, fingerprint)


def test_later_judging_leaves_the_bundle_alone_and_is_noted(db):
    project = load_case("better-average", judged=True)
    decision = signed(project)
    before = bundle_of(decision), record_of(decision)
    assert verdict_today(decision) is None
    put(project, "judgments", "task,doc,grade\nleak,keys,2\n")
    decision = project.decisions.get()
    assert (bundle_of(decision), record_of(decision)) == before
    assert verdict_today(decision)["verdict"] == "ship"


def test_the_record_links_to_the_frozen_page_of_every_result_in_the_windows(db):
    files = members(signed(argued_over(), override=True))
    links = {node.text(): node.attributes["href"] for node in LexborHTMLParser(files["record.html"]).css("a")}
    assert links.keys() == {"secrets#overview", "secrets#rotate", "errors#e401", "errors#e500", "glossary"}
    section = LexborHTMLParser(files[links["errors#e401"]]).css_first("[data-section]")
    assert "The token expired" in section.text() and "Retry later" not in section.text()


def test_text_stays_text_and_nothing_in_a_bundle_runs_or_loads(db):
    markup = "</style><script>alert(1)</script><img src=https://images.example.org/a.png onerror=alert(1)>"
    pages = corpus({"id": "../<b>", "title": markup, "html": f"<main><p>Safe words</p>{markup}</main>"})
    project = small_project(pages, pooled=["../<b>"], pack=f"task,query,critical\n{markup},reset key,yes\n")
    project.image_hosts = ["images.example.org"]
    project.save()
    put(project, "run", "query,doc\nreset key,../<b>\n", name="new")
    decision = signed(project, override=True, by=markup, reason=markup, retest=markup)
    for name, data in members(decision).items():
        assert re.fullmatch(r"(pages/)?\w+\.\w+", name) and b"url(" not in data
        if name.endswith(".html"):
            page = LexborHTMLParser(data)
            assert not page.css("script, img, iframe, [src], [onerror], link:not([href='style.css'])")
            assert markup in page.body.text()
    assert verify("b.zip", io.BytesIO(bundle_of(decision))).items == 1


@pytest.mark.parametrize(("from_candidate", "said"), [(8, None), (9, "candidate")])
def test_nearly_all_new_items_means_nine_in_ten(db, from_candidate, said):
    project, docs = small_project("", pooled=()), list("abcdefghij")
    put(project, "run", run_of(*docs[from_candidate:]), name="old")
    put(project, "run", run_of(*docs[:from_candidate]), name="new")
    put(project, "judgments", "task,doc,grade\n" + "".join(f"t,{doc},2\n" for doc in docs))
    assert record_of(signed(project, override=True))["newly_judged"]["nearly_all_from"] == said
