"""From start to verdict on a real server, as people would do it."""

import csv
import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.browser.steps import judge_all, sign_in
from tests.data import CASES, public_data
from tests.install import PASSWORD
from tests.snapshots.test_manuals import manual

CASE = CASES / "better-average"


def create_account(page, link, name=None):
    page.goto(link)
    if name:
        page.get_by_label("Username").fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()


def follow(page, *links):
    for link in links:
        page.get_by_role("link", name=link).first.click()


def upload(page, link, file):
    follow(page, link)
    page.wait_for_load_state()
    page.get_by_label("File", exact=True).set_input_files(file)
    page.get_by_role("button", name="Preview").click()


def commit(page):
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("status").first).to_be_visible()


def rule(page, label):
    page.locator("#rows a").first.click()
    page.get_by_role("radio", name=label).check()
    page.get_by_label("Reason").first.fill("It says how to revoke the key and replace it.")
    page.get_by_role("button", name="Rule").click()
    expect(page.get_by_text("No grades are in dispute")).to_be_visible()


def test_three_roles_go_from_an_empty_install_to_a_verdict(any_install, new_page, tmp_path):
    lead = new_page()
    create_account(lead, re.search(r"http\S+/join/\S+", any_install.serve().announcement)[0], "lead")
    lead.get_by_label("Name", exact=True).fill("Docs")
    lead.get_by_label("Reviews per item").fill("2")
    lead.get_by_role("button", name="Create project").click()

    (tmp_path / "bad.jsonl").write_text('{"id": "a", "text": "Fine."}\n{"id": "b", "text": \n')
    upload(lead, "Import the corpus", tmp_path / "bad.jsonl")
    expect(lead.get_by_role("alert")).to_contain_text("bad.jsonl, line 2")
    follow(lead, "Data")
    files = {"corpus.jsonl": "a corpus", "pack.csv": "tasks", "old.csv": "a run", "new.csv": "a run"}
    for file, kind in files.items():
        upload(lead, f"Import {kind}", CASE / file)
        commit(lead)
    follow(lead, "Settings", "Release policy")
    lead.get_by_label("Policy file").set_input_files(CASE / "policy.toml")
    lead.get_by_role("button", name="Import policy").click()

    people = {}
    for role in ("reviewer", "editor"):
        follow(lead, "Members")
        lead.get_by_label("User name").fill(role)
        lead.get_by_label("Role", exact=True).select_option(label=role)
        lead.get_by_role("button", name="Make a link").click()
        create_account(people.setdefault(role, new_page()), lead.get_by_label("Send this link").input_value())
    follow(lead, "Reports")
    lead.get_by_role("button", name="Compare").click()
    expect(lead.locator(".verdict")).to_contain_text("13 items still need judging")

    with (CASE / "judgments.csv").open() as file:
        grades = {(row["task"], row["doc"]): row["grade"] for row in csv.DictReader(file)}
    for role, own in (("reviewer", grades), ("editor", grades | {("leak", "revoke"): 1})):
        follow(people[role], "Home", "Start judging")
        judge_all(people[role], lambda *item, own=own: own[item], 13)
    lead.reload()
    expect(lead.locator(".verdict")).to_contain_text("The ruling on 1 dispute could change")

    follow(people["editor"], "Rule on disputes")
    rule(people["editor"], "Answers it")
    lead.reload()
    expect(lead.get_by_role("heading", level=1)).to_have_text("Hold")
    expect(lead.locator(".verdict")).to_contain_text(re.compile("'leak' loses its answer.*displaced by 'keys'"))
    expect(lead.get_by_role("row", name="RR@3 headline")).to_contain_text(re.compile(r"0\.542\s*0\.625"))
    any_install.run("gate", "docs", "old", "new", status=1)


def test_a_newcomer_grades_rules_and_sees_the_demos_verdict(install, new_page):
    page = new_page()
    page.goto(re.search(r"lead +(http\S+)", install.serve("demo").announcement)[1])
    follow(page, "Start judging")
    judge_all(page, lambda task, place: {"invoices#download": 2, "troubleshooting#refused": 1}.get(place, 0), 4)
    follow(page, "Rule on disputes")
    rule(page, "Background")
    follow(page, "See the verdict")
    expect(page.locator(".verdict")).to_contain_text(re.compile("Hold.*rises.*hides a failure.*leaked-key", re.DOTALL))


@pytest.mark.usefixtures("ready_install")
def test_cranfield_is_judged_on_its_own_text_and_says_review(install, new_page):
    data = public_data("cranfield")
    install.run("project", "create", "cran", "--scale", "0-4")
    install.add_user("lead", "cran", "lead")
    for kind in ("corpus", "pack", "judgments"):
        install.run("import", kind, "cran", data)
    for name in ("english", "custom"):
        install.run("import", "run", "cran", data / f"runs/lucene-{name}-100.run.gz", "--name", name)
    before = install.json("report", "cran", "english", "custom")["open"]["unjudged"]

    page = new_page()
    page.goto(f"{install.serve().url}/p/cran/judge/")
    sign_in(page, "lead")
    assert len(page.locator(".frozen").inner_text()) > 100
    judge_all(page, lambda task, place: 4, 20)
    follow(page, "Reports", "english → custom")
    expect(page.get_by_role("heading", level=1)).to_have_text("Review")
    expect(page.locator(".verdict")).to_contain_text(f"{before - 20:,} items still need judging")


@pytest.mark.parametrize("any_install", ["postgresql"], indirect=True)
def test_two_weightings_are_captured_judged_and_gated_on_the_postgresql_manual(any_install, new_page, tmp_path):
    archive = shutil.make_archive(tmp_path / "manual", "zip", manual("postgresql-doc-15"))
    page = new_page()
    page.set_default_timeout(120_000)
    create_account(page, re.search(r"http\S+/join/\S+", any_install.serve().announcement)[0], "lead")
    page.get_by_label("Name", exact=True).fill("Manual")
    page.get_by_role("button", name="Create project").click()
    upload(page, "Import the corpus", archive)
    page.get_by_role("button", name="Import", exact=True).click()
    follow(page, "Continue", "Import tasks")
    page.get_by_label("Or paste").fill("create index\ntruncate")
    page.get_by_role("button", name="Preview").click()
    commit(page)
    follow(page, "Rankers")
    for name, weights in (("text", "title=0, text=1"), ("title", "title=1, text=0.01")):
        follow(page, "PostgreSQL full-text search")
        page.get_by_label("Name", exact=True).fill(name)
        page.get_by_label("Field weights").fill(weights)
        page.get_by_role("button", name="Save ranker").click()
    page.get_by_role("button", name="Capture the ticked").click()
    follow(page, "Continue")
    page.get_by_role("button", name="Compare").click()
    items = int(re.search(r"\d+", page.locator(".summary").inner_text())[0])
    page.locator(".verdict").get_by_role("link", name="Judge").click()
    judge_all(page, lambda task, place: 2 * (place == f"sql-{task.replace('-', '')}.html"), items)
    follow(page, "See the verdict")
    expect(page.get_by_role("heading", level=1)).to_have_text("Ship")
    expect(page.get_by_role("row", name="weights.title")).to_contain_text(re.compile(r"differs\s*0\s*1"))
