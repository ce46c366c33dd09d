import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from evaluation.reporting.traffic import Spans, compared_rows, has_changed
from evaluation.scoring.rates import changes, rates
from evaluation.scoring.student import t_reach
from tests.evidence.scenes import DAY
from tests.evidence.simulating import traffic


def clicks(hits, trials):
    return np.array([[[n, 0, 0, n, hit, 0, 0] for hit, n in zip(hits, trials, strict=True)]], float)


def test_the_reach_is_students_t_even_far_out():
    for doubt in (0.05, 1e-3, 1e-6):
        for freedom in (1, 2, 3, 6, 13, 54, 362):
            assert t_reach(doubt, freedom) == pytest.approx(stats.t.isf(doubt / 2, freedom), rel=1e-6)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 300), st.integers(0, 300)), min_size=1, max_size=30).filter(np.any))
def test_no_interval_is_narrower_than_the_binomial_one(days):
    hits, trials = [hit for hit, _ in days], [hit + miss for hit, miss in days]
    [low], [high] = rates(clicks(hits, trials), "clicks").interval()
    binomial = stats.binomtest(sum(hits), sum(trials)).proportion_ci(method="wilson")
    assert 0 <= low <= binomial.low + 1e-9 and binomial.high - 1e-9 <= high <= 1


def test_with_much_traffic_and_days_that_alternate_it_is_welchs_interval_of_the_daily_rates():
    before, after = np.array([500, 510, 497, 512, 495, 508, 499]), np.array([520, 533, 518, 529, 517, 534, 521])
    size = [10**6] * 7
    found = changes(clicks(before * 1000, size), clicks(after * 1000, size), 0.05)["clicks"]
    welch = stats.ttest_ind(after / 1000, before / 1000, equal_var=False).confidence_interval()
    assert (found.low[0], found.high[0]) == pytest.approx(welch, abs=2e-4)


@pytest.mark.parametrize("days", [7, 28])
@pytest.mark.parametrize("readers", [{}, {"volume": 3}, {"stay": 3}], ids=["busy", "thin", "for days"])
def test_with_day_effects_and_heavy_users_a_page_seldom_shows_a_false_change(days, readers):
    rng, pages, naive = np.random.default_rng(8), [], []
    for _ in range(100):
        before, after = traffic(rng, 20, days, **readers)
        tasks = np.concatenate([before, before[:, :1], after], axis=1)
        tables = tasks.sum(axis=0, keepdims=True), tasks.reshape(4, 5, -1, 7).sum(axis=1), tasks
        pages.append(any(has_changed(row) for table in tables for row in compared_rows(table, Spans(DAY, days))))
        totals = np.array([side.sum(axis=(0, 1)) for side in (before, after)])
        naive.append(stats.chi2_contingency([totals[:, 4], totals[:, 3] - totals[:, 4]]).pvalue < 0.05)
    assert np.mean(pages) <= 0.07
    assert np.mean(naive) > 0.4, "a test that takes searches as independent should be fooled by this traffic"


def test_the_intervals_cover_and_a_true_change_is_found():
    rng = np.random.default_rng(8)
    # With no heavy user and no day effect, only the weekend moves the odds of a click position.
    found = rates(traffic(rng, 1000, 14, heavy=0, day_effect=0)[0], "position")
    low, high = found.interval()
    truth = np.average(found.value, weights=found.searches)
    assert np.mean((low <= truth) & (truth <= high)) >= 0.94
    totals = ([side.sum(axis=0, keepdims=True) for side in traffic(rng, 20, 28, lift=1.0)] for _ in range(40))
    assert np.mean([changes(*sides, 0.05 / 3)["clicks"].low[0] > 0 for sides in totals]) >= 0.85
