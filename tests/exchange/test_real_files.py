"""Files as practitioners saved them. The counts come from their publishers, or from reading them with `json`."""

import pytest
from django.core.management import call_command

from judging.domain.reviewing.cards import card_of
from judging.models import Judgment, RawHits, Task
from tests.data import public_data
from workbench.accounts.projects import create_project
from workbench.errors import BadFile

pytestmark = pytest.mark.django_db


def imported(kind, name, *options, top=3):
    project = create_project("p", top=top)
    call_command("import", kind, "p", str(public_data("exports") / name), *options)
    return project


def counts(project):
    return project.tasks.count(), Judgment.objects.filter(grade__isnull=False).count()


@pytest.mark.parametrize(
    ("name", "tasks", "grades"),
    [
        ("quepid/haystack_rating_party_case.json", 137, 1679),
        ("quepid/haystack_rating_party_snapshot_vector-2.json.zip", 135, 1659),
        ("quepid/Broad_Query_Set_rated.csv", 135, 3668),
        ("quepid/Broad_Query_Set_unrated.csv", 135, 6),
        ("rre/Hudx_Experiment_100_rre.json", 102, 1060),
        ("rre/chorus_demo_rre.json", 2, 207),
        ("rre/sease_ratings_example.json", 2, 3),
        ("rank_eval/demo_request_3.txt", 3, 152),
        ("opensearch/judgments_example.csv", 1, 3),
        ("other/title_judgments.ranklib.txt", 40, 1390),
    ],
)
def test_judgments_come_in_whole(name, tasks, grades):
    assert counts(imported("judgments", name, top=4)) == (tasks, grades)


def test_a_quepid_book_brings_needs_fields_raters_and_doubts():
    project = imported("judgments", "quepid/haystack_rating_party_book.json")
    assert (counts(project), Judgment.objects.filter(unsure=True).count()) == ((137, 1920), 22)
    card = card_of(project, project.items.get(task__case_id="projector-screen", destination__doc="325961"))
    assert card.title.startswith("Projecta ProScreen") and card.fields["brand"] == "Projecta"
    assert card.task.acceptance.startswith("I am looking for a screen")
    assert project.reviewers.get(name="rater01@example.org").member is None


@pytest.mark.parametrize(
    ("name", "value", "mapping", "grades"),
    [
        ("esci_us_judgments.json", "100.000", "100=3,10=2", 6678),
        ("ImportJudgments.json", "0.9", "0..0.5=0,0.5..1=3", 40),
    ],
)
def test_grades_off_the_scale_say_so_and_then_come_in_mapped(name, value, mapping, grades):
    with pytest.raises(BadFile, match=rf"at judgmentRatings\[0\].*'{value}' is not on this project's scale"):
        imported("judgments", f"opensearch/{name}")
    assert not Task.objects.exists()
    call_command("import", "judgments", "p", str(public_data("exports/opensearch") / name), "--map", mapping)
    assert Judgment.objects.count() == grades


@pytest.mark.parametrize(
    ("name", "tasks"),
    [
        ("opensearch/esci_us_queryset.json", 150),
        ("opensearch/query_set_example_with_references.ndjson", 5),
        ("queries/wands_query.csv", 480),
    ],
)
def test_query_sets_become_packs(name, tasks):
    assert counts(imported("pack", name)) == (tasks, 0)


@pytest.mark.parametrize(
    ("name", "lists", "results"),
    [("haystack_rating_party_snapshot_vector-2.json.zip", 135, 1350), ("static_queryset.csv", 1, 3)],
)
def test_snapshots_become_runs(name, lists, results):
    imported("run", f"quepid/{name}", "--name", "r")
    hits = RawHits.objects.values_list("hits", flat=True)
    assert (len(hits), sum(map(len, hits))) == (lists, results)
