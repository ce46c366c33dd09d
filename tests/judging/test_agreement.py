import csv
from collections import Counter

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from judging.domain.reviewing import progress
from judging.domain.reviewing.agreement import Agreement, exact_share, given_in, kappa
from judging.domain.reviewing.reviewers import set_aside
from judging.models import Judgment, State
from tests.data import public_data
from tests.judging.scenes import people, scene
from tests.projects import grade, item_of, put
from workbench.accounts.projects import create_project


@pytest.mark.django_db
def test_eight_assessors_of_trec_dl_give_the_expected_figures():
    folder, project = public_data("reannotation"), create_project("trec", top=3, reviews=2)
    files = sorted(folder.glob("*.qrels"))
    topics = {line.split()[0] for file in files for line in file.read_text().splitlines()}
    put(project, "pack", "\n".join(["task,query", *(f"{topic},query {topic}" for topic in topics)]))
    for file in files:
        put(project, "judgments", file, reviewer=file.stem)
    tally, agreement = progress.overall(project), Agreement.of(project)
    assert (Judgment.objects.count(), tally.total, tally.counts[State.DISPUTED]) == (9004, 4511, 2439)

    names = dict(project.reviewers.values_list("pk", "name"))
    found = {("all-8", "alpha_ordinal"): (agreement.items, agreement.alpha)}
    for (one, other), table in agreement.by_pair().items():
        binary = Counter((a >= 2, b >= 2) for a, b in table.elements())
        alone = Agreement(3, Counter({((one, a), (other, b)): n for (a, b), n in table.items()}))
        figures = {
            "kappa": kappa(table, 0),
            "kappa_linear": kappa(table, 1),
            "kappa_quadratic": kappa(table, 2),
            "kappa_binary_ge2": kappa(binary, 0),
            "raw_agreement": exact_share(table),
            "alpha_ordinal": alone.alpha,
        }
        found |= {(f"{names[one]}|{names[other]}", name): (table.total(), value) for name, value in figures.items()}
    rows = list(csv.DictReader((folder / "expected-agreement.tsv").read_text().splitlines(), delimiter="\t"))
    assert len(rows) == 25
    for row in rows:
        expected = int(row["n_items"]), pytest.approx(float(row["value"]), abs=1e-6)
        assert found[row["raters"], row["statistic"]] == expected, row


@given(st.lists(st.dictionaries(st.integers(0, 4), st.integers(0, 5), min_size=2), min_size=1, max_size=25))
def test_alpha_matches_the_krippendorff_package(items):
    assume(len({value for item in items for value in item.values()}) > 1)
    matrix = [[item.get(reviewer, np.nan) for item in items] for reviewer in range(5)]
    expected = krippendorff.alpha(matrix, level_of_measurement="ordinal", value_domain=range(6))
    assert Agreement(5, Counter(tuple(sorted(item.items())) for item in items)).alpha == pytest.approx(expected)


def test_agreement_is_undefined_when_only_one_grade_was_ever_given():
    assert Agreement(2, Counter({((1, 2), (2, 2)): 5})).alpha is None
    assert Agreement(2, Counter()).alpha is None
    assert kappa(Counter({(2, 2): 5}), 1) is None


@pytest.mark.django_db
def test_the_progress_figures_of_a_small_project():
    project = scene(tasks=2, docs=4, reviews=2, group=["api", "billing"])
    ann, bob = people(project, "ann bob")
    given = {"t0": [(2, 0), (2, 1), (1, 1)], "t1": [(0, 0), (2, 2), (2, 1), (1,)]}
    for task, rows in given.items():
        for doc, values in enumerate(rows):
            for reviewer, value in zip((ann, bob), values, strict=False):
                grade(reviewer, item_of(project, task, f"d{doc}"), value)

    agreement = Agreement.of(project)
    groups = progress.by_group(progress.by_task(project))
    assert [(each.name, each.total, each.open) for each in groups] == [("api", 4, 3), ("billing", 4, 2)]
    assert [each["count"] for each in progress.overall(project).states] == [3, 3, 1, 0, 1]
    assert agreement.confusion() == [[1, 0, 1], [0, 1, 2], [0, 0, 1]]
    records = [
        (each.judgments, each.shared, each.leaning) for each in progress.records(project, given_in(project), agreement)
    ]
    assert records == [(7, 6, pytest.approx(4 / 6)), (6, 6, pytest.approx(-4 / 6))]
    assert [(each["items"], each["exact"]) for each in progress.reviewer_pairs(project, agreement)] == [(6, 50)]
    disagreed = [
        (each["task"].case_id, each["differing"], each["shared"])
        for each in progress.most_disagreed(project, given_in(project))
    ]
    assert disagreed == [("t0", 2, 3), ("t1", 1, 3)]
    set_aside(bob, True)
    assert (Agreement.of(project).items, progress.most_disagreed(project, given_in(project))) == (0, [])
