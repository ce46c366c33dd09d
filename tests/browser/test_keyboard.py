import pytest
from playwright.sync_api import expect

from judging.domain.reviewing.queue import set_priorities
from judging.models import Item, Judgment, Snippet, State
from tests import world as worlds
from tests.browser.steps import card_key, hand_is_full, press, saved
from tests.judging.scenes import scene
from tests.projects import item_of, load_case, person


@pytest.fixture
def page(visit):
    page = visit(person(load_case("better-average"), "reviewer"), "/p/case/judge/")
    hand_is_full(page)
    return page


def said(page, key, *fields):
    saved(page)
    return Judgment.objects.values_list(*fields).get(item__key=key, current=True)


def test_a_digit_grades_and_a_held_key_grades_once(page):
    key = card_key(page)
    for _ in range(5):
        page.keyboard.down("2")
    page.keyboard.up("2")
    assert said(page, key, "grade") == (2,) and Judgment.objects.count() == 1
    expect(page.locator("#left")).to_have_text("12 left")


def test_typing_a_reason_never_grades(page):
    key = press(page, "v", "e")
    page.keyboard.type("2 of 10 steps, u know")
    page.keyboard.press("Enter")
    assert card_key(page) == key
    page.keyboard.press("1")
    assert said(page, key, "grade", "reason", "codes") == (1, "2 of 10 steps, u know", "version")
    expect(page.get_by_label("Reason")).to_be_empty()


def test_a_risk_and_cant_tell_each_need_a_reason(page):
    risky = press(page, "r", "Escape", "0")
    expect(page.locator(".problem")).to_contain_text("what harm")
    page.keyboard.type("Deletes keys\n0")
    unclear = press(page, "c")
    page.keyboard.type("Which version?\n")
    assert said(page, risky, "grade", "risk", "reason") == (0, True, "Deletes keys")
    assert said(page, unclear, "grade", "unsure", "risk", "reason") == (None, True, False, "Which version?")


def test_undo_takes_a_grade_back_and_back_corrects_one(page):
    first, second = press(page, "2"), press(page, "1")
    page.keyboard.press("u")
    assert card_key(page) == second and said(page, second, "grade") == (None,)
    page.keyboard.press("b")
    expect(page.get_by_role("button", pressed=True)).to_contain_text("Answers it")
    assert press(page, "0") == first and card_key(page) == second
    assert said(page, first, "grade") == (0,) and Item.objects.get(key=second).state == State.UNJUDGED


def test_a_new_task_begins_with_a_break_that_no_key_grades_through(page):
    for _ in range(4):
        press(page, "0")
    expect(page.locator(".task-break")).to_contain_text("install cli")
    page.keyboard.press("2")
    expect(page.locator(".task-break")).to_have_count(0)
    saved(page)
    assert set(Judgment.objects.values_list("item__task__case_id", "grade")) == {("leak", 0)}


def test_a_task_already_read_comes_back_marked_and_without_a_break(visit):
    project = scene(2, 3)
    turns = [item_of(project, f"t{task}", f"d{doc}").pk for task, doc in zip("010011", "001212", strict=True)]
    set_priorities(project, {item: batch for batch, item in enumerate(turns)})
    page = visit(person(project, "reviewer"), "/p/scene/judge/")
    hand_is_full(page)
    seen = []
    for _ in range(5):
        press(page, "0")
        seen.append((page.locator(".task-break").count(), page.locator(".turned").count()))
    assert seen == [(1, 0), (0, 1), (0, 0), (0, 1), (0, 0)]


def test_the_queue_ends_with_what_was_put_off_and_undo_still_works(page):
    later = press(page, "l")
    last = [press(page, "1") for _ in range(12)][-1]
    expect(page.get_by_text("You put off 1 item")).to_be_visible()
    expect(page.locator("#answer")).to_be_hidden()
    page.keyboard.press("u")
    assert press(page, "2") == last
    page.get_by_role("button", name="Judge it now").click()
    assert card_key(page) == later


def test_help_and_guidelines_are_one_key_away_and_block_grading(page):
    for key, name in (("?", "Keys"), ("g", "Guidelines")):
        page.keyboard.press(key)
        expect(page.get_by_role("dialog", name=name)).to_be_visible()
        page.keyboard.press("2")
        page.keyboard.press("Escape")
    page.keyboard.press("?")
    page.get_by_label("Use single-key shortcuts").uncheck()
    press(page, "Escape", "2")
    saved(page)
    assert not Judgment.objects.exists()


def test_query_words_are_highlighted_on_request(page):
    page.keyboard.press("h")
    words = "[...CSS.highlights.get('query') ?? []].map(r => r.startContainer.data.slice(r.startOffset, r.endOffset))"
    found = set()
    for _ in range(4):
        card_key(page)
        found |= {word.lower() for word in page.evaluate(words)}
        page.keyboard.press("0")
    assert found and found <= {"leaked", "access", "key"}


def test_a_double_click_grades_one_card_and_a_phone_can_tap(visit):
    phone = {"viewport": {"width": 375, "height": 667}, "has_touch": True}
    page = visit(person(load_case("better-average"), "reviewer"), "/p/case/judge/", **phone)
    hand_is_full(page)
    page.get_by_role("button", name="Background").dblclick()
    page.wait_for_timeout(600)
    page.get_by_role("button", name="Answers it").tap()
    saved(page)
    assert list(Judgment.objects.order_by("id").values_list("grade", flat=True)) == [1, 2]


def test_the_grid_moves_on_to_the_next_tile(visit):
    page = visit(person(load_case("better-average"), "reviewer"), "/p/case/judge/grid/")
    keys = [node.get_attribute("value") for node in page.locator(".tile [name=item]").all()]
    page.keyboard.type("20jek2\n1")
    expect(page.locator("#left")).to_have_text("1 of 4 left")
    assert [said(page, keys[at], "grade", "reason") for at in (0, 1, 3)] == [(2, ""), (0, ""), (1, "k2")]


def test_snippets_have_a_pass_of_their_own(visit):
    page = visit(worlds.build().people["reviewer"], "/p/world/judge/snippets/")
    hand_is_full(page)
    misleading, fair, undone = press(page, "m"), press(page, "f"), press(page, "m", "u")
    saved(page)
    states = [Snippet.objects.values_list("checked", "misleading").get(key=key) for key in (misleading, fair, undone)]
    assert states == [(True, True), (True, False), (False, False)]


def test_an_editor_rules_without_the_mouse(visit):
    world = worlds.build()
    page = visit(world.people["editor"], "/p/world/disputes/")
    with page.expect_navigation():
        page.keyboard.type("jo")
    page.keyboard.type("1Has 2 of the steps")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("No grades are in dispute")).to_be_visible()
    assert item_of(world.project, "rotate", "a#part").rulings.values_list("grade", "reason").get() == (
        1,
        "Has 2 of the steps",
    )


def test_undo_after_a_correction_restores_that_cards_grade(page):
    first, second = press(page, "1"), press(page, "2")
    press(page, "b", "b")
    expect(page.get_by_text("You have answered this one, 2 back")).to_be_visible()
    press(page, "0", "u")
    assert card_key(page) == first and (said(page, first, "grade"), said(page, second, "grade")) == ((1,), (2,))


def test_a_flag_added_after_the_grade_is_saved(page):
    key = press(page, "2", "b", "e")
    page.keyboard.type("Old\nr")
    page.keyboard.type(" and 0 stock\n")
    assert said(page, key, "grade", "risk", "reason") == (2, True, "Old and 0 stock")


def test_a_flag_is_not_dropped_by_putting_the_card_off_or_by_a_reload(page):
    key = press(page, "r")
    page.keyboard.type("Unsafe\nl")
    expect(page.locator(".problem")).to_contain_text("saved with a grade")
    page.reload()
    expect(page.get_by_label("Reason")).to_have_value("Unsafe")
    assert press(page, "0") == key and said(page, key, "risk", "reason") == (True, "Unsafe")


def test_a_tile_saves_a_later_flag_and_keys_go_on_past_a_resting_mouse(visit):
    page = visit(person(load_case("better-average"), "reviewer"), "/p/case/judge/grid/")
    keys = [node.get_attribute("value") for node in page.locator(".tile [name=item]").all()]
    first = page.locator(".tile").first
    first.get_by_role("button", name="Answers it").click()
    page.keyboard.type("10u")
    first.get_by_label("Risk").check()
    page.keyboard.type("Recalled\n")
    assert [said(page, key, "grade", "risk") for key in keys[:3]] == [(2, True), (1, False), (None, False)]
