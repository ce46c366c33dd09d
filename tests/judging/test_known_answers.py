import pytest

from judging.domain.reviewing.known_answers import add_known_answer, search_snapshot
from judging.formats.records import Hit
from tests.judging.scenes import first, offered, scene
from tests.projects import grade, load_case, person
from workbench.errors import Refused

pytestmark = pytest.mark.django_db


def test_a_known_answer_is_judged_like_any_other_item_and_only_once():
    project = scene()
    ann, task = person(project, "ann"), project.tasks.get()
    grade(ann, first(project), 0)
    assert offered(ann) == []
    for doc in ("d1", "d1", "d0"):
        add_known_answer(task, Hit(doc), "eve")
    assert (offered(ann), project.items.count()) == (["t0/d1"], 2)


def test_a_known_answer_must_be_in_the_snapshot():
    project = scene()
    with pytest.raises(Refused, match="no document 'd9'"):
        add_known_answer(project.tasks.get(), Hit("d9"), "eve")


def test_searching_the_snapshot_needs_every_word_and_offers_the_sections():
    project = load_case("anchors")

    def found(text):
        return [each.doc for each in search_snapshot(project, text)]

    assert found("SECRET requests") == ["delete"]
    assert found("secret") == ["delete", "secrets"]
    assert found("Guides") == found("100%") == found(" ") == []
    assert search_snapshot(project, "token")[0].sections == [("e401", "E401"), ("e500", "E500")]
