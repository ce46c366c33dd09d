import json

import pytest

from evaluation.scoring.rules import Rules
from workbench.errors import Refused


def test_an_empty_policy_takes_the_defaults_of_its_scale():
    assert Rules.parse({}, 3) == Rules()
    assert Rules.parse({}, 1).threshold == 1


def test_a_policy_survives_json_and_any_letter_case():
    rules = Rules.parse({"Headline": "mrr@3", "GAIN": "Linear", "tolerance": 0, "window": 3.0, "max_lost": 0}, 2)
    assert rules == Rules(headline="RR@3", gain="linear", tolerance=0, window=3, max_lost=0)
    for written in (rules, Rules()):
        assert Rules.parse(json.loads(json.dumps(written.as_dict())), 2) == written


@pytest.mark.parametrize(
    ("policy", "window"),
    [
        ({"headline": "P@20"}, 20),
        ({"headline": "P@3"}, 10),
        ({"window": 3}, 10),
        ({"headline": "P@1", "window": 1}, 3),
        ({"headline": "P@5", "window": 4, "critical_depth": 7}, 7),
    ],
)
def test_the_window_covers_the_headline_and_the_critical_depth(policy, window):
    assert Rules.parse(policy, 2).window == window


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ({"tolerence": 0.1}, "Did you mean tolerance"),
        ({"colour": 1}, "The keys are headline"),
        ({"window": 3, "Window": 4}, "window twice"),
        *[({"tolerance": bad}, "tolerance must") for bad in (float("nan"), float("inf"), -0.1, "0.1", True, 10**400)],
        *[({"window": bad}, "window must") for bad in (0, 2.5, float("nan"), float("inf"), None, [3], 10**6)],
        ({"threshold": 3}, "threshold must be a whole number from 1 to 2"),
        ({"max_lost": -1}, "max_lost must"),
        ({"critical": True}, "'relative' or 'absolute'"),
        ({"headline": 10}, "headline must name"),
        ({"headline": "ndgc@10"}, "headline: .*Did you mean nDCG"),
        ({"headline": "AP"}, "needs a depth"),
        ({"headline": "Judged@10"}, "cannot be Judged@10"),
    ],
)
def test_a_bad_setting_is_refused_by_name(policy, message):
    with pytest.raises(Refused, match=message):
        Rules.parse(policy, 2)
