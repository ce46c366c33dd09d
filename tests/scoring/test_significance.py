import numpy as np
import pytest
from scipy import stats

from evaluation.scoring.significance import compare, holm


def sample(count, weighted):
    random = np.random.default_rng(count)
    weights = random.integers(1, 6, count) if weighted else np.ones(count)
    # Tenths tie on paper and not in floats, as P@10 does.
    return random.integers(-3, 5, count) / 10, weights / weights.sum()


def equal(count):
    return np.full(count, 1 / count)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("count", "within"), [(4, 1e-12), (12, 1e-12), (43, 0.015), (500, 0.015)])
def test_p_agrees_with_scipy(count, within, weighted):
    differences, weights = sample(count, weighted)
    whole_numbers = np.rint(differences * 10 * weights / weights.min() * 60)
    expected = stats.permutation_test((whole_numbers,), np.sum, permutation_type="samples", n_resamples=20_000, rng=1)
    assert compare(differences[None], weights)[0].p == pytest.approx(expected.pvalue, abs=within)


@pytest.mark.parametrize(("count", "weighted", "level"), [(43, False, 0.95), (43, True, 0.8), (500, True, 0.95)])
def test_the_interval_agrees_with_scipy(count, weighted, level):
    differences, weights = sample(count, weighted)

    def mean(values, shares, axis):
        return np.average(values, axis, shares)

    options = {"paired": True, "method": "percentile", "confidence_level": level, "rng": 1}
    low, high = stats.bootstrap((differences, weights), mean, **options).confidence_interval
    found = compare(differences[None], weights, level=level)[0]
    assert found.interval == pytest.approx((low, high), abs=0.04 * (high - low))


@pytest.mark.parametrize("count", [14, 60])
def test_equal_rankers_are_called_different_one_time_in_twenty(count):
    old, new = np.random.default_rng(2).beta(2, 1, (2, 1000, count))
    assert 0.035 < np.mean([found.p < 0.05 for found in compare(new - old, equal(count))]) < 0.065


def test_the_detectable_difference_is_detected_four_times_in_five():
    noise = np.random.default_rng(3).normal(0, 0.2, (600, 30))
    size = np.mean([found.detectable for found in compare(noise, equal(30))])
    assert 0.75 < np.mean([found.p < 0.05 for found in compare(noise + size, equal(30))]) < 0.85


def test_a_row_gets_the_same_answer_alone_as_in_company():
    rows = np.random.default_rng(4).normal(size=(3, 50))
    alone, together = compare(rows[1:2], equal(50))[0], compare(rows, equal(50))[1]
    assert (alone.p, *alone.interval) == pytest.approx((together.p, *together.interval), abs=1e-12)


@pytest.mark.parametrize(
    ("differences", "weights", "interval"),
    [([0.25], [1], (0.25, 0.25)), ([0] * 40, [1] * 40, (0, 0)), ([0.5, -1], [1, 0], (0.5, 0.5)), ([], [], (0, 0))],
)
def test_too_little_to_go_on_is_never_significant(differences, weights, interval):
    (found,) = compare(np.array([differences], float), np.array(weights, float))
    assert (found.interval, found.p, found.detectable) == (interval, 1, None)


def test_holm_keeps_the_order_given():
    assert holm([0.04, 0.01, 0.03, 0.6, 0.7]) == pytest.approx([0.12, 0.05, 0.12, 1, 1])
    assert holm([]) == []


def test_a_sampled_p_is_never_zero():
    assert compare(np.full((1, 60), 0.1), equal(60))[0].p == 1 / 10_001


def test_the_same_change_in_every_task_has_no_width_however_they_are_weighted():
    weights = np.array([100.0, *[1] * 9])
    assert compare(np.full((1, 10), 0.25), weights / weights.sum())[0].interval == pytest.approx((0.25, 0.25))


def test_the_detectable_difference_is_that_of_a_t_test():
    differences, weights = sample(8, False)
    expected = (stats.t.ppf(0.975, 7) + stats.t.ppf(0.8, 7)) * stats.sem(differences)
    assert compare(differences[None], weights)[0].detectable == pytest.approx(expected, rel=0.005)


def test_the_figures_that_signed_bundles_hold_still_recompute():
    """Those of the first release. The golden bundle has too few tasks to hold any."""
    [found] = compare(np.linspace(-0.4, 0.5, 20)[None], equal(20))
    assert (found.detectable, found.p, *found.interval) == pytest.approx(
        (0.1850792435, 0.4302569743, -0.0707894737, 0.1660526316), abs=1e-9
    )
