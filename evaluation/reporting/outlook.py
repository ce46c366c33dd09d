"""What is known of a comparison whose windows are not yet settled: sure bounds, and a forecast."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from evaluation.reporting.inputs import DESTINATION, TASK, Inputs
from evaluation.reporting.report import Report, count_open
from evaluation.reporting.sentences import signed
from evaluation.scoring.arrays import NO_GRADE, Ints, State
from evaluation.scoring.bounds import in_windows, overall
from evaluation.scoring.forecast import CLEAR, forecast, is_clear
from evaluation.scoring.measures import Measure
from evaluation.scoring.priority import in_order, weigh
from evaluation.scoring.replay import before_grading
from evaluation.scoring.rules import Rules
from workbench.wording import count

NONE = np.zeros(0, int)
POINTS = 10
CHART_CELLS, CHART_DRAWS = 300_000, (40, 300)  # For each point. A band needs fewer draws than a chance of 99% does.
MOST_FORECAST_AGAIN = 30_000  # Items in the windows. Past this the chart has the bounds alone.


def in_fixed_order(inputs: Inputs, *columns: Ints) -> tuple[Inputs, list[Ints]]:
    """Databases give items in any order, and a forecast's draws follow it. `columns` have a value per item."""
    order = np.lexsort((inputs.rows[:, DESTINATION], inputs.rows[:, TASK]))
    return replace(inputs, rows=inputs.rows[order]), [each[order] for each in columns]


def outlook_on(
    report: Report, inputs: Inputs, rules: Rules, suggested: Sequence[Ints], urgency: Ints
) -> dict[str, Any]:
    """`pass` is None where a missing list leaves nothing to forecast from. `to_go` counts items by state."""
    inputs, suggested = in_fixed_order(inputs, *suggested)
    items, tasks, (baseline, candidate) = inputs.items, inputs.tasks, inputs.lists
    outside = int(np.sum((items.state != State.SETTLED) & ~in_windows(items, baseline, candidate, rules.window)))
    bounds = {
        name: report["bounds"]
        if name == rules.headline and not outside
        else overall(replace(rules, headline=name), items, tasks, baseline, candidate, anywhere=True)._asdict()
        for name in report["measures"]
        if _is_bounded(Measure.parse(name), rules)
    }
    has_ideal = rules.formula(items.top).has_ideal
    known = {"bounds": bounds, "open_outside": outside * has_ideal, "certain": False, "difference": None}
    results = {rule["result"] for rule in report["rules"].values()}
    if "fail" in results or "open" not in results:
        return known | {"pass": float("fail" not in results), "certain": True, "clear": True, "to_go": count_open(NONE)}
    if report["missing"]:
        return known | {"pass": None, "clear": False, "to_go": None}
    weights = weigh(rules, items, tasks, baseline, candidate, suggested)
    found = forecast(rules, items, tasks, baseline, candidate, suggested, weights=weights, urgency=urgency)
    to_go = count_open(items.state[in_order(weights, items.task, urgency)[0][: found.items_to_go]])
    likely = {"pass": found.chance, "difference": list(found.difference)}
    return known | likely | {"clear": is_clear(found.chance), "to_go": to_go}


def _is_bounded(measure: Measure, rules: Rules) -> bool:
    """Whether a policy could gate on it without looking below the window."""
    return not measure.own and measure.family != "Judged" and (measure.depth or np.inf) <= rules.window


def narrowing(inputs: Inputs, rules: Rules, turns: Ints, suggested: Sequence[Ints]) -> dict[str, Any]:
    """The bounds and the forecast as today's grades came in. `turns` rises with the time of each item's first grade."""
    inputs, (turns, *suggested) = in_fixed_order(inputs, turns, *suggested)
    items, tasks, (baseline, candidate) = inputs.items, inputs.tasks, inputs.lists
    seen = in_windows(items, baseline, candidate, rules.window)
    graded = np.flatnonzero(seen & (items.grade != NO_GRADE))
    graded = graded[np.argsort(turns[graded], kind="stable")]
    forecasts = seen.sum() <= MOST_FORECAST_AGAIN and not (baseline.missing | candidate.missing).any()
    points, known, draws = [], ~seen, int(np.clip(CHART_CELLS // max(seen.sum(), 1), *CHART_DRAWS))
    for done in np.unique(np.rint(np.linspace(0, 1, POINTS + 1) ** 1.5 * len(graded)).astype(int)).tolist():
        known[graded[:done]] = True
        then = before_grading(items, known)
        likely = forecasts and forecast(rules, then, tasks, baseline, candidate, suggested, draws=draws)
        bounds = overall(rules, then, tasks, baseline, candidate).difference
        points.append({"graded": done, "bounds": list(bounds), "likely": list(likely.difference) if likely else None})
    return {"headline": rules.headline, "tolerance": rules.tolerance, "items": int(seen.sum()), "points": points}


def chance_of(share: float) -> str:
    return f"over {CLEAR:.0%}" if share > CLEAR else f"under {1 - CLEAR:.0%}" if share < 1 - CLEAR else f"{share:.0%}"


def outlook_sentence(report: Report) -> str:
    """Blank unless the verdict is review and there is something to say."""
    outlook, chance = report.get("outlook"), report["forecast"]["pass"]
    if not outlook or report["verdict"] != "review" or chance is None:
        return ""
    sealed = " This leaves out the sealed holdout." if report["holdout"]["sealed"] else ""
    if outlook["certain"]:
        return f"No grade in the two windows can now fail a rule, though a new risk flag could.{sealed}"
    low, _, high = map(signed, outlook["difference"])
    said = (
        f"Forecast, not a verdict: the chance of passing is {chance_of(chance)}, "
        f"and the change in {report['headline']} will likely end between {low} and {high}.{sealed}"
    )
    if outlook["clear"]:
        return said
    return f"{said} {work_of(outlook)} should make it clear."


def work_of(outlook: dict[str, Any]) -> str:
    judgments, rulings = outlook["judgments_to_go"], outlook["rulings_to_go"]
    work = [f"{count(judgments, 'more judgment')} ({count(outlook['minutes_to_go'], 'minute')})"] * bool(judgments)
    return "About " + " and ".join(work + [count(rulings, "ruling")] * bool(rulings))
