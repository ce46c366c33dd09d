from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from judging.models import Claim, Judgment, Reviewer
from tests.browser.steps import card_key, hand_is_full, press, saved, sign_in
from tests.projects import load_case, person
from workbench.accounts.models import Project

EXCHANGE = "**/exchange/"


@pytest.fixture
def page(visit):
    page = visit(person(load_case("better-average"), "reviewer"), "/p/case/judge/")
    hand_is_full(page)
    return page


def stored():
    return list(Judgment.objects.order_by("id").values_list("item__key", "grade"))


def grade_some(page, grades):
    return [(press(page, str(grade)), grade) for grade in grades]


def test_grading_goes_on_offline_and_is_sent_when_the_connection_is_back(page):
    page.context.set_offline(True)
    given = grade_some(page, [2, 0, 1, 1, 0, 2, 2, 1])
    expect(page.locator("#saving")).to_have_text("Not connected: 8 answers kept on this device")
    expect(page.get_by_text("Waiting for the next card")).to_be_visible()
    assert stored() == []
    page.context.set_offline(False)
    saved(page)
    assert stored() == given and card_key(page) not in dict(given)


def test_a_reload_neither_loses_unsent_grades_nor_offers_their_cards_again(page):
    page.route(EXCHANGE, lambda route: route.abort())
    given = grade_some(page, [2, 0, 1])
    page.reload()
    expect(page.get_by_text("Waiting for the next card")).to_be_visible()
    page.unroute(EXCHANGE)
    saved(page)
    assert stored() == given and card_key(page) not in dict(given)


def test_a_save_whose_reply_was_lost_is_not_doubled_and_does_not_undo_a_correction(page):
    def lose_reply(route):
        route.fetch()
        route.abort()

    page.route(EXCHANGE, lose_reply)
    [(key, _)] = grade_some(page, [2])
    press(page, "b", "1")
    expect(page.locator("#saving")).to_contain_text("2 answers kept")
    page.unroute_all(behavior="wait")
    saved(page)
    assert stored() == [(key, 2), (key, 1)]


def test_grades_outlast_an_expired_sign_in_and_wait_for_their_own_account(page):
    person(Project.objects.get(), "someone-else")
    page.context.clear_cookies()
    given = grade_some(page, [1, 2])
    page.get_by_role("link", name="Sign in again").click()
    sign_in(page, "someone-else")
    saved(page)
    assert stored() == []
    page.context.clear_cookies()
    page.goto("/p/case/")
    with page.expect_response(EXCHANGE):
        sign_in(page, "reviewer")
    assert stored() == given and {each.reviewer.name for each in Judgment.objects.all()} == {"reviewer"}


def test_two_tabs_that_send_the_same_outbox_store_each_grade_once(page):
    page.context.route(EXCHANGE, lambda route: route.abort())
    given = grade_some(page, [0, 2])
    second = page.context.new_page()
    second.goto("/p/case/judge/")
    page.context.unroute(EXCHANGE)
    saved(page)
    saved(second)
    assert stored() == given


def test_a_second_window_never_replaces_an_answer_that_it_did_not_show(page, visit):
    tab, device = page.context.new_page(), visit(Reviewer.objects.get(), "/p/case/judge/")
    tab.goto("/p/case/judge/")
    hand_is_full(tab)
    [(key, _)] = given = grade_some(page, [2])
    saved(page)
    expect(tab.locator(".card")).not_to_have_attribute("data-key", key)
    assert press(device, "0") == key
    expect(device.get_by_role("alert").filter(has_text="already answered")).to_be_visible()
    assert stored() == given


def test_leaving_the_page_lets_the_claims_lapse(page):
    assert Claim.objects.filter(expires_at__gt=timezone.now() + timedelta(minutes=5)).exists()
    page.get_by_role("link", name="Home").click()
    for _ in range(100):
        if not (lasting := Claim.objects.filter(expires_at__gt=timezone.now() + timedelta(seconds=5)).exists()):
            break
        page.wait_for_timeout(100)
    assert not lasting
