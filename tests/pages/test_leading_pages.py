import pytest

from judging.models import State
from tests.pages.forms import html, submit
from tests.projects import item_of


@pytest.fixture
def lead(world, signed_in):
    return signed_in(world.people["lead"])


def test_settings_reach_the_judging_page(world, lead):
    submit(
        lead,
        "/p/world/settings/",
        label2="Spot on",
        guidelines="Mind the <version>.",
        reviews=2,
        image_hosts="CDN.example.org",
    )
    page = lead.get("/p/world/judge/")
    assert "Spot on" in page.text and "Mind the &lt;version&gt;." in page.text
    assert "https://cdn.example.org" in page["Content-Security-Policy"]
    assert item_of(world.project, "rotate", "d#part").state == State.PARTIAL


def test_a_host_that_would_widen_the_content_policy_is_refused(lead):
    assert "is not a host name" in submit(lead, "/p/world/settings/", image_hosts="a.org; script-src *").text


def test_a_reviewer_is_set_aside_and_counted_again(world, lead):
    url = f"/p/world/reviewers/{world.people['other'].pk}/"
    for aside, state in (("yes", State.SETTLED), ("no", State.DISPUTED)):
        lead.post(url, {"aside": aside})
        assert item_of(world.project, "rotate", "a#part").state == state


def test_an_assigned_reviewer_is_offered_only_their_group(world, lead, signed_in):
    submit(lead, f"/p/world/reviewers/{world.people['reviewer'].pk}/", groups="Account")
    assert html(signed_in(world.people["reviewer"]).get("/p/world/judge/")).css_first("h1").text() == "export data"


def test_closing_the_pool_empties_the_queue(world, lead):
    lead.post(f"/p/world/data/pools/{world.samples['pool_id'][0]}/")
    assert "No pool is open" in lead.get("/p/world/judge/").text


def test_the_policy_form_makes_a_version_and_refuses_an_unknown_measure(world, lead):
    assert "headline" in html(submit(lead, "/p/world/policy/", headline="NDGC@10")).css_first(".error").text()
    submit(lead, "/p/world/policy/", tolerance=0.05)
    assert [each.settings["tolerance"] for each in world.project.policies.all()] == [0.01, 0.05]
