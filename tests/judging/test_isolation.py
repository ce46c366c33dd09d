"""Two projects with the same tasks, documents and people."""

import pytest

from judging.domain.reviewing import disputes, progress, queue
from judging.domain.reviewing.agreement import Agreement
from judging.domain.reviewing.grading import Action
from judging.domain.reviewing.grid_cards import tiles_of
from judging.domain.reviewing.history import own_judgments, reasons_wanted
from judging.domain.reviewing.reviewers import set_aside
from judging.domain.reviewing.snippets import check_snippet, next_snippets
from judging.domain.reviewing.waiting import Waiting, left_for, waiting_for
from judging.models import Snippet
from tests.judging.scenes import first, people, scene, seen, standing
from tests.projects import grade, item_of, person
from workbench.accounts.projects import create_project
from workbench.errors import Refused

pytestmark = pytest.mark.django_db


@pytest.fixture
def theirs():
    project = scene(docs=2, slug="theirs", reviews=2, snippet="Text {}")
    for reviewer, value in zip(people(project, "ann bob"), (0, 2), strict=True):
        grade(reviewer, first(project), value)
    return project


def test_nothing_can_be_said_of_another_projects_items(theirs):
    ann, item = person(scene(), "ann"), item_of(theirs, "t0", "d1")
    attempts = [
        *(lambda action=action: grade(ann, item, 1, action=action, reason="Because.") for action in Action),
        lambda: disputes.rule(ann, seen(item), grade=1, reason="Because."),
        lambda: check_snippet(ann, Snippet.objects.first().key, misleading=True),
    ]
    for attempt in attempts:
        with pytest.raises(Refused, match="in the project"):
            attempt()
    assert standing(item) == ("unjudged", None)


def test_nothing_of_another_project_is_offered_or_counted(theirs):
    ours = create_project("ours")
    ann = person(ours, "ann")
    assert queue.next_items(ann, most=5) == next_snippets(ann, most=5) == tiles_of(ann, theirs.tasks.get()) == []
    assert list(own_judgments(ann)) == list(reasons_wanted(ann)) == list(queue.open_to(ann)) == []
    assert (left_for(ann), waiting_for(ann)) == (0, Waiting(0, 0, 0, 0, 0))
    assert (Agreement.of(ours).items, progress.overall(ours).total, sum(disputes.queue_sizes(ours).values())) == (
        0,
        0,
        0,
    )


def test_a_reviewer_set_aside_in_one_project_still_counts_in_another(theirs):
    set_aside(person(scene(), "ann"), True)
    assert standing(first(theirs)) == ("disputed", 0)
