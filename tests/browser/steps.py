"""What people do on the pages."""

from playwright.sync_api import expect

from tests.install import PASSWORD


def sign_in(page, name):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    with page.expect_navigation():
        page.get_by_role("button", name="Sign in").click()


def card_key(page):
    """The key of the card on screen, once any break is over."""
    page.wait_for_selector("#desk:has(#saving[data-state]) .card", state="attached")  # The script has started.
    if page.locator(".task-break").count():
        page.keyboard.press("Space")
    return page.locator("#stage .card").get_attribute("data-key")


def press(page, *keys):
    """Answer the card on screen, and return its key."""
    key = card_key(page)
    for each in keys:
        page.keyboard.press(each)
    return key


def saved(page):
    expect(page.locator("#saving")).to_have_text("Saved")


def hand_is_full(page):
    """The first exchange is over, which the count of what is left follows."""
    expect(page.locator("#left")).to_contain_text("left")


def judge_all(page, grade_of, items):
    """Grade so many cards by keyboard. `grade_of` is given the task's ID and the destination."""
    for _ in range(items):
        card_key(page)
        task, place = (page.locator(selector).inner_text() for selector in (".brief .eyebrow bdi", ".reader .place"))
        page.keyboard.press(str(grade_of(task, place)))
    saved(page)
