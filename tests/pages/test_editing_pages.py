import pytest

from judging.models import State
from tests.pages.forms import fields_of, html, submit
from tests.projects import grade, item_of, person
from workbench.accounts.models import Role


@pytest.fixture
def editor(world, signed_in):
    return signed_in(world.people["editor"])


@pytest.fixture
def disputed(world):
    return item_of(world.project, "rotate", "a#part")


def url_of(item):
    return f"/p/world/items/{item.key}/"


def decide(client, item, outcome, **fields):
    response = submit(client, url_of(item), f"form:has([name=outcome][value={outcome}])", **fields)
    item.refresh_from_db()
    return response


@pytest.mark.parametrize(("queue", "place"), [("disputed", "a#part"), ("flagged", "b#part"), ("unsure", "c#part")])
def test_each_queue_lists_its_own_items_with_their_reasons(editor, queue, place):
    page = html(editor.get("/p/world/disputes/", {"queue": queue}))
    assert [node.text() for node in page.css("#rows .place")] == [place]
    assert "-of-a-colleague" in page.css_first("#rows").text()


def test_filters_narrow_a_queue(editor):
    def rows(**filters):
        return len(html(editor.get("/p/world/disputes/", filters)).css("#rows li"))

    assert [rows(group="Security"), rows(reviewer="colleague"), rows(q="rotate title")] == [1, 1, 1]
    assert [rows(group="Account"), rows(reviewer="the-lead"), rows(q="export")] == [0, 0, 0]


def test_a_ruling_needs_a_reason_and_keeps_the_history(editor, disputed):
    assert "Give a reason" in decide(editor, disputed, "rule", grade=1).text
    assert disputed.state == State.DISPUTED
    decide(editor, disputed, "rule", grade=1, reason="Half way there")
    assert (disputed.state, disputed.grade) == (State.SETTLED, 1)
    history = html(editor.get(url_of(disputed))).css_first(".events").text()
    assert "reason-of-a-colleague" in history and "Half way there" in history


def test_the_second_editor_on_a_dispute_gets_a_conflict_and_keeps_their_text(world, signed_in, editor, disputed):
    second = signed_in(person(world.project, "second-editor", Role.EDITOR))
    form = fields_of(second.get(url_of(disputed)), ".decision form")
    decide(editor, disputed, "rule", grade=2, reason="First")
    response = second.post(url_of(disputed), form | {"grade": 0, "reason": "Mine, at length"})
    assert response.status_code == 409 and "the-editor ruled while you were looking" in response.text
    assert fields_of(response, ".decision form")["reason"] == ["Mine, at length"]
    disputed.refresh_from_db()
    assert disputed.grade == 2


def test_open_items_are_ruled_in_bulk(world, editor):
    url = "/p/world/disputes/?queue=open&group=Account"
    chosen = [node.attributes["value"] for node in html(editor.get(url)).css("[name=item]")]
    assert "Ruled on 14 items" in submit(editor, url, item=chosen, grade=0, reason="All off the subject").text
    assert world.project.items.filter(state=State.SETTLED, grade=0).count() == 14


def test_the_scored_interpretation_gives_the_grade(editor, disputed):
    readings = {"text0": "A newcomer", "grade0": 0, "text1": "An old hand", "grade1": 2, "scored": 1, "reason": "Why"}
    decide(editor, disputed, "readings", **{f"readings-{name}": value for name, value in readings.items()})
    assert disputed.grade == 2 and "A newcomer" in editor.get(url_of(disputed)).text


def test_another_review_leaves_the_dispute_open(editor, disputed):
    decide(editor, disputed, "review", **{"review-reason": "A third view"})
    assert (disputed.state, disputed.wanted) == (State.DISPUTED, 1)


def test_a_task_is_split_from_its_dispute(world, editor, disputed):
    page = submit(
        editor, f"{url_of(disputed)}split/", **{"part1-acceptance": "An old hand can.", "reason": "Two readers"}
    )
    assert "Split &#x27;rotate&#x27;" in page.text
    assert item_of(world.project, "rotate-1", "d#part").grade == 1
    assert item_of(world.project, "rotate-2", "d#part").grade is None


def test_changing_a_graded_tasks_conditions_asks_about_its_grades(world, editor):
    url = f"/p/world/tasks/{world.samples['task_id'][0]}/"
    asked = submit(editor, url, acceptance="Something stricter.")
    assert "What becomes of the grades?" in asked.text
    assert world.project.tasks.get(case_id="rotate").acceptance == "Can replace the secret."
    editor.post(url, fields_of(asked, "main form") | {"grades": "regrade"})
    assert item_of(world.project, "rotate", "d#part").state == State.STALE


def test_saving_a_task_unchanged_makes_no_new_pack(world, editor):
    assert "Nothing changed" in submit(editor, f"/p/world/tasks/{world.samples['task_id'][0]}/").text


def test_two_editors_of_one_task_do_not_overwrite_each_other_unawares(world, editor):
    url = f"/p/world/tasks/{world.samples['task_id'][2]}/"
    earlier = fields_of(editor.get(url), "main form")
    submit(editor, url, queries="close account\ndelete account")
    assert "Someone changed this task" in editor.post(url, earlier | {"groups": "Other"}).text


def test_a_known_answer_is_found_in_the_snapshot_and_queued(world, editor):
    url = f"/p/world/tasks/{world.samples['task_id'][0]}/answers/?q=h"
    submit(editor, url, ".rows form:has([value=h])", anchor="part")
    assert item_of(world.project, "rotate", "h#part").queued


def test_clearing_a_flag_never_clears_one_that_the_editor_has_not_seen(world, editor):
    item = item_of(world.project, "rotate", "b#part")
    form = fields_of(editor.get(url_of(item)), ".decision form") | {"risk": "clear", "reason": "Harmless"}
    grade(world.people["reviewer"], item, 1, risk=True, reason="Another harm")
    refused = editor.post(url_of(item), form)
    assert refused.status_code == 409 and "Another harm" in refused.text
    editor.post(url_of(item), fields_of(refused, ".decision form"))
    item.refresh_from_db()
    assert not item.flagged
