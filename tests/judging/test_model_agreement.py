"""Apart from LLMJudge's, the grades here are model-written."""

import csv
from collections import Counter

import pytest

from judging.domain.reviewing import disputes
from judging.domain.reviewing.history import histories
from judging.domain.reviewing.model_agreement import ModelAgreement, model_agreements
from judging.domain.status import status
from judging.models import State
from tests.api.scripts import Script
from tests.data import public_data
from tests.judging.scenes import offered, rule, scene, seen
from tests.llmjudge import GOOD, OFF_SCALE, POOR, grades
from tests.projects import item_of, person, put
from workbench.accounts.models import Role
from workbench.accounts.projects import create_project
from workbench.errors import Refused

pytestmark = pytest.mark.django_db
NAMES = {"kappa_binary_ge2": "kappa_binary", "raw_agreement": "exact", "alpha_ordinal": "alpha"}
PEOPLE = [0, 1, 2, 3] * 20


def expected(model):
    rows = csv.DictReader((public_data("llmjudge") / "expected-agreement.tsv").read_text().splitlines(), delimiter="\t")
    own = [row for row in rows if row["raters"] == f"human|{model}"]
    assert len(own) == 6
    figures = {NAMES.get(row["statistic"], row["statistic"]): float(row["value"]) for row in own}
    return figures | {"items": int(own[0]["n_items"])}


def matches(figures, model):
    return {name: figures[name] for name in expected(model)} == pytest.approx(expected(model), abs=1e-6)


def test_imported_suggestions_agree_with_people_as_published():
    project, folder = create_project("llmjudge", top=3), public_data("llmjudge")
    put(project, "pack", "task,query\n" + "\n".join(f"{task},{task}" for task in {task for task, _ in grades()}))
    put(project, "judgments", folder / "human-test.qrels")
    for model in (GOOD, POOR):
        put(project, "judgments", folder / f"llm/{model}.txt", model=model)
    with pytest.raises(Refused, match="5"):
        put(project, "judgments", folder / f"llm/{OFF_SCALE}.txt", model=OFF_SCALE)
    poor, good = status(project)["models"]
    assert matches(good, GOOD) and matches(poor, POOR)
    far = sum(abs(grade - grades(GOOD)[pair]) >= 2 for pair, grade in grades().items())
    assert (good["least_gap"], poor["least_gap"], disputes.in_queue(project, "doubted").count()) == (2, None, far)


def test_the_statistics_match_on_raw_grades_that_an_import_would_refuse():
    # The published weighted kappas number the grades that occur, so the two 5s are one step above 3. No other
    # statistic depends on that.
    table = Counter((grade, min(grades(OFF_SCALE)[pair], 4)) for pair, grade in grades().items())
    assert matches(ModelAgreement(OFF_SCALE, 3, table).figures(), OFF_SCALE)


def give(project, given, **who):
    pairs = given.items() if isinstance(given, dict) else enumerate(given)
    put(project, "judgments", "task,doc,grade\n" + "\n".join(f"t0,d{doc},{grade}" for doc, grade in pairs), **who)


def doubted(project):
    return [item.destination.doc for item in disputes.in_queue(project, "doubted")]


@pytest.fixture
def project():
    """One review of two is in. The model is 2 away on d0, 3 away on d3 and 1 away on d5."""
    project = scene(docs=len(PEOPLE), top=3, reviews=2)
    give(project, PEOPLE, reviewer="ann")
    give(project, dict(enumerate(PEOPLE)) | {0: 2, 3: 0, 5: 2}, model="keen")
    return project


def test_only_the_last_suggestion_for_an_undisputed_grade_counts(workbench):
    project = scene(docs=13)
    give(project, [0] * 13, model="m")
    assert status(project)["models"][0].items() >= {"items": 0, "alpha": None, "exact": None}.items()
    give(project, [1] * 8 + [2] * 4, model="m")
    give(project, [1] * 12, reviewer="ann")
    give(project, {0: 0}, reviewer="bob")
    (found,) = workbench("status", "scene", "--json").json["models"]
    assert found["confusion"] == [[0, 0, 0], [0, 7, 4], [0, 0, 0]]
    assert (found["items"], found["leaning"], found["leans"]) == (11, pytest.approx(4 / 11), "high")
    assert "on 11 items, grades high" in workbench("status", "scene").out
    assert Script(project, "eve", Role.EDITOR).get("/status")["models"] == [found]
    assert model_agreements(scene(slug="other")) == []


def test_the_widest_gap_comes_first_and_a_useless_model_points_to_nothing(project):
    give(project, [0, 0, 0, 0, 3, 3, 3, 3] * 10, model="useless")
    give(project, {8: 3, 9: 1, 10: 2, 11: 3}, model="untried")
    assert doubted(project) == ["d3", "d0"]
    give(project, {3: 3}, model="keen")
    assert doubted(project) == ["d0"]


def test_an_item_leaves_once_its_grade_is_ruled_on(project):
    editor, item = person(project, "eve", Role.EDITOR), item_of(project, "t0", "d3")
    disputes.ask_for_review(editor, seen(item), reason="One more.")
    assert doubted(project) == ["d3", "d0"]
    rule(editor, item, 3)
    assert doubted(project) == ["d0"]


@pytest.mark.parametrize("through", ["page", "api"])
def test_an_editor_who_reads_the_queue_is_not_offered_its_items(project, signed_in, through):
    eve = Script(project, "eve", Role.EDITOR)
    client = signed_in(eve.reviewer)
    assert "?queue=doubted" in client.get("/p/scene/disputes/").text
    assert "keen" in client.get("/p/scene/progress/models/").text and not eve.reviewer.exposures.exists()
    if through == "page":
        assert client.get("/p/scene/disputes/?queue=doubted").text.count("model's suggestion") == 2
    else:
        assert [row["suggestions"][0]["model"] for row in eve.all_of("/items", queue="doubted")] == ["keen"] * 2
    assert set(eve.reviewer.exposures.values_list("item__destination__doc", flat=True)) == {"d0", "d3"}
    assert (cards := set(offered(eve.reviewer))) and not cards & {"t0/d0", "t0/d3"}


@pytest.mark.django_db
def test_a_grade_given_after_seeing_a_models_is_no_review():
    project = scene(1, 1)
    put(project, "judgments", "task,doc,grade\nt0,d0,2", model="a-model")
    editor, item = person(project, "eve", Role.EDITOR), item_of(project, "t0", "d0")
    histories(editor, [item])
    put(project, "judgments", "task,doc,grade\nt0,d0,2", reviewer="eve")
    assert item_of(project, "t0", "d0").state == State.UNJUDGED


@pytest.mark.django_db
def test_partly_judged_items_are_not_counted_since_the_table_would_show_their_grades():
    project = scene(1, 10, reviews=2)
    put(project, "judgments", "task,doc,grade\n" + "".join(f"t0,d{n},2\n" for n in range(10)), model="a-model")
    put(project, "judgments", "task,doc,grade\n" + "".join(f"t0,d{n},1\n" for n in range(10)))
    assert status(project)["models"][0]["confusion"] == [[0, 0, 0]] * 3
    put(project, "judgments", "task,doc,grade\nt0,d9,1\n", reviewer="second")
    assert model_agreements(project)[0].table == {(1, 2): 1}
