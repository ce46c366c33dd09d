import io
import zipfile

import pytest
from playwright.sync_api import expect

from evaluation.domain.decisions.verifying import verify
from evaluation.models import Decision
from tests.browser.test_accessibility import findings
from tests.deciding.scenes import argued_over, contents, export, members, signed, with_holdout
from tests.projects import compare, item_of, load_case, person, put
from workbench.accounts.models import Role


@pytest.fixture
def lead_of(db, signed_in):
    return lambda project: signed_in(person(project, "lou", Role.LEAD))


def test_the_form_notices_that_the_verdict_changed_and_forgets_the_override(lead_of):
    project = load_case("better-average")
    lead, url = lead_of(project), f"/p/case/reports/{compare(project).pk}/decide/"
    assert lead.get(url).context["form"]["seen"].value() == "review"
    put(project, "judgments", "task,doc,grade\nleak,revoke,2\nleak,keys,0\nleak,key-names,0\nleak,key-limits,0\n")
    response = lead.post(url, {"seen": "review", "choice": "ship", "reason": "In a hurry.", "override": "on"})
    form = response.context["form"]
    assert "changed from review to hold" in response.text and not Decision.objects.exists()
    assert [form[name].value() for name in ("seen", "override", "reason")] == ["hold", False, "In a hurry."]


def test_the_form_names_no_holdout_task_until_signing_reveals_it(lead_of):
    project = with_holdout()
    lead, url = lead_of(project), f"/p/small/reports/{compare(project).pk}/decide/"
    assert "secret" not in lead.get(url).text
    assert "from ship to hold" in lead.post(url, {"seen": "ship", "choice": "ship", "reason": "Fine."}).text
    assert not Decision.objects.exists()


def test_a_decisions_page_notes_when_todays_data_gives_another_verdict(lead_of):
    project = load_case("better-average", judged=True)
    lead, url = lead_of(project), f"/p/case/decisions/{signed(project).pk}/"
    assert "would give" not in lead.get(url).text
    put(project, "judgments", "task,doc,grade\nleak,keys,2\n")
    assert "would give ship, not hold" in lead.get(url).text


def test_a_lead_who_reads_a_records_grades_is_no_longer_blind_to_them(lead_of):
    project = argued_over()
    lead_of(project).get(f"/p/case/decisions/{signed(project, override=True).pk}/")
    assert item_of(project, "rotate", "secrets#overview").exposures.filter(reviewer__name="lou").exists()


def test_the_fixture_download_holds_what_the_command_writes(lead_of, tmp_path):
    project = load_case("anchors", judged=True)
    response = lead_of(project).get(f"/p/case/data/runs/{project.runs.first().pk}/fixture.zip?corpus")
    with zipfile.ZipFile(io.BytesIO(response.getvalue())) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert files == contents(export(project, tmp_path, corpus=True))


def test_a_lead_overrides_a_hold_in_the_browser_and_the_bundle_opens_without_the_server(visit, new_page, tmp_path):
    project = load_case("better-average", judged=True)
    page = visit(person(project, "lee", Role.LEAD), f"/p/case/reports/{compare(project).pk}/")
    page.get_by_role("link", name="Sign a decision").click()
    page.get_by_label("Ship the candidate").check()
    page.get_by_label("Reason").fill("The leak page gets a pinned result.")
    page.get_by_role("button", name="Sign as lee").click()
    expect(page.get_by_role("alert")).to_contain_text("To sign ship is an override")
    page.get_by_label("I am overriding").check()
    page.get_by_role("button", name="Sign as lee").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Signed ship")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the bundle").click()
    verified = verify("b.zip", io.BytesIO(download.value.path().read_bytes()))
    expect(page.get_by_text(verified.fingerprint)).to_be_visible()
    page.get_by_role("link", name="All decisions").click()
    expect(page.locator("#rows")).to_contain_text("overrides hold")

    for name, data in members(Decision.objects.get()).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    offline = new_page(offline=True, viewport={"width": 375, "height": 740})
    offline.goto((tmp_path / "record.html").as_uri())
    assert findings(offline) == []
    offline.get_by_role("link", name="revoke").click()
    expect(offline.locator(".panel")).to_have_css("border-radius", "8px")
