from urllib.parse import urlencode

import pytest

from judging.domain.configuring import configure
from judging.models import Judgment, State
from tests.pages.forms import fields_of, html, submit
from tests.projects import item_of, load_case, person, pool, put
from workbench.accounts.projects import create_project

JUDGE = "/p/case/judge/"
pytestmark = pytest.mark.django_db


@pytest.fixture
def reviewer():
    return person(load_case("anchors"), "reviewer")


def exchange(client, reviewer, *saves, **form):
    form = {"user": reviewer.member.user_id, "save": [urlencode(each) for each in saves], **form}
    return client.post(f"{JUDGE}exchange/", form)


def test_without_javascript_each_reply_holds_the_next_item_until_none_is_left(reviewer, signed_in):
    client, keys = signed_in(reviewer), []
    page = client.get(JUDGE)
    while html(page).css_first("[name=grade]"):
        keys += fields_of(page, "#answer")["item"]
        page = client.post(JUDGE, fields_of(page, "#answer") | {"grade": 1})
    assert len(keys) == len(set(keys)) == 6
    assert "Nothing left for you" in page.text
    assert set(reviewer.project.items.values_list("state", "grade")) == {(State.SETTLED, 1)}


def test_a_form_that_is_sent_twice_is_stored_once(reviewer, signed_in):
    client = signed_in(reviewer)
    form = fields_of(client.get(JUDGE), "#answer") | {"grade": 2}
    assert (
        fields_of(client.post(JUDGE, form), "#answer")["item"] == fields_of(client.post(JUDGE, form), "#answer")["item"]
    )
    assert Judgment.objects.count() == 1


@pytest.mark.parametrize(
    ("answer", "problem"),
    [({"grade": 3}, "from 0 to 2"), ({"grade": "two"}, "from 0 to 2"), ({"grade": 0, "risk": "on"}, "what harm")],
)
def test_a_refused_answer_stores_nothing_and_keeps_its_card(reviewer, signed_in, answer, problem):
    client = signed_in(reviewer)
    form = fields_of(client.get(JUDGE), "#answer")
    response = client.post(JUDGE, form | answer)
    assert response.status_code == 400 and problem in response.text
    assert fields_of(response, "#answer")["item"] == form["item"]
    assert not Judgment.objects.exists()


def test_one_refused_answer_does_not_cost_the_others(reviewer, signed_in):
    first, second = reviewer.project.items.all()[:2]
    saves = [{"item": first.key, "grade": 9, "token": "a"}, {"item": second.key, "grade": 1, "token": "b"}]
    reply = exchange(signed_in(reviewer), reviewer, *saves).json()
    assert [each["token"] for each in reply["refused"]] == ["a"]
    assert Judgment.objects.get().item == second


def test_answers_left_by_one_account_are_never_stored_under_another(reviewer, signed_in):
    other = person(reviewer.project, "other")
    save = {"item": reviewer.project.items.first().key, "grade": 1, "token": "a"}
    assert exchange(signed_in(other), reviewer, save).status_code == 409
    assert not Judgment.objects.exists()


def test_what_was_put_off_comes_back_when_asked_for(reviewer, signed_in):
    client = signed_in(reviewer)
    for _ in range(6):
        page = submit(client, JUDGE, "#answer", do="later")
    assert "You put off 6 items" in page.text
    assert html(client.post(f"{JUDGE}postponed/", follow=True)).css_first("[name=grade]")


def test_the_grid_grades_one_task_and_leads_to_the_next(reviewer, signed_in):
    client = signed_in(reviewer)
    page = client.get(f"{JUDGE}grid/", follow=True)
    url, task = page.redirect_chain[-1][0], reviewer.project.tasks.get(case_id="rotate")
    keys = [node.attributes["value"] for node in html(page).css(".tile [name=item]")]
    assert sorted(keys) == sorted(task.items.values_list("key", flat=True))
    page = client.post(url, {"item": keys[1], "grade": 2}, follow=True)
    assert [node.attributes["value"] for node in html(page).css(".tile [name=item]")] == keys
    assert [node.attributes["value"] for node in html(page).css("[aria-pressed=true]")] == ["2"]
    assert "E401" in html(client.get(f"{JUDGE}grid/?after={task.pk}", follow=True)).css_first("h1").text()


def test_a_reviewer_searches_and_corrects_their_history(world, signed_in):
    client, item = signed_in(world.people["reviewer"]), item_of(world.project, "rotate", "d#part")

    def found(**search):
        return [node.text() for node in html(client.get("/p/world/history/", search)).css("#rows .place")]

    assert (found(), found(grade=2), found(q="export")) == (["d#part", "a#part"], ["a#part"], [])
    submit(client, f"/p/world/history/item/{item.key}/", "#answer", grade=0, reason="Second thoughts")
    assert found(q="thoughts", grade=0) == ["d#part"]
    assert list(item.judgments.order_by("id").values_list("grade", "codes")) == [(1, "step"), (0, "step")]


def test_a_disputed_grade_with_no_reason_is_asked_for_one(world, signed_in):
    client = signed_in(world.people["reviewer"])
    assert "Add 1 missing reason" in client.get("/p/world/").text
    form = html(page := client.get("/p/world/history/reasons/")).css_first("#rows form")
    page = client.post(
        form.attributes["action"], fields_of(page, "#rows form") | {"reason": "Has the steps"}, follow=True
    )
    assert "No reason is missing" in page.text
    assert item_of(world.project, "rotate", "a#part").state == State.DISPUTED


def test_a_stale_card_shows_the_words_that_changed(world, signed_in):
    key = item_of(world.project, "export", "b#part").key
    page = html(signed_in(world.people["reviewer"]).get(f"/p/world/history/item/{key}/"))
    assert (page.css_first("del").text(), page.css_first("ins").text()) == ("older", "plain")


def test_a_card_says_when_its_anchor_is_missing(reviewer, signed_in):
    put(reviewer.project, "run", "query,doc,anchor\nE401,errors,e999", name="odd")
    pool(reviewer.project, "odd")
    key = item_of(reviewer.project, "e401", "errors#e999").key
    page = html(signed_in(reviewer).get(f"/p/case/history/item/{key}/"))
    assert "no anchor #e999" in page.css_first(".scroll .notice").text() and not page.css_first("[data-section]")


def test_a_record_shows_the_fields_that_the_lead_picks_and_users_text_stays_text(signed_in):
    project = create_project("case")
    put(project, "corpus", "id,title,brand,margin\n007,<b>Kettle</b>,List<String>,secret-margin")
    put(project, "run", "query,doc\n<i>kettle</i>,007", name="run")
    pool(project, "run")
    configure(project, shown_fields=["brand"], link_template="https://shop.example.org/p/{id}")
    response = signed_in(person(project, "reviewer")).get(JUDGE)
    texts = [html(response).css_first(selector).text() for selector in ("h1", ".reader h2", ".record dd")]
    assert texts == ["<i>kettle</i>", "<b>Kettle</b>", "List<String>"]
    assert "secret-margin" not in response.text and 'href="https://shop.example.org/p/007"' in response.text


def test_the_count_of_disputes_cannot_be_used_to_find_anothers_grade_and_agree_with_it(signed_in):
    project = load_case("anchors", reviews=2, judged=True)
    reviewer, item = person(project, "reviewer"), item_of(project, "e401", "errors#e401")
    saves = [{"item": each.key, "grade": 0, "code": "step"} for each in project.items.all()]
    assert "Waiting for an editor" in exchange(signed_in(reviewer), reviewer, *saves, want=1).json()["end"]
    exchange(signed_in(reviewer), reviewer, {"item": item.key, "grade": 2, "code": "step"})
    item.refresh_from_db()
    assert item.state == State.DISPUTED


def test_a_flag_imported_under_ones_name_outlives_ones_first_grade(reviewer, signed_in):
    put(reviewer.project, "judgments", "task,doc,grade,reviewer,risk,reason\nrotate,glossary,,reviewer,yes,Unsafe")
    key = item_of(reviewer.project, "rotate", "glossary").key
    exchange(signed_in(reviewer), reviewer, {"item": key, "grade": 1, "first": 1})
    assert reviewer.project.items.values_list("grade", "flagged").get(key=key) == (1, True)
