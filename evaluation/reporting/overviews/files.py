"""An overview as text, Markdown, CSV or JSON."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from evaluation.reporting.blocks import Blocks, Table, as_markdown, as_text
from evaluation.reporting.exports import FORMATS, SCORES
from evaluation.reporting.overviews import content
from evaluation.reporting.overviews.figures import Overview
from evaluation.reporting.sentences import signed
from evaluation.reporting.text import MOST_LISTED, definitions
from judging.formats.tables import write_csv

HOLM = "Holm's p allows for the number of candidates, one measure at a time. The intervals are not corrected."
STEP_NAMES = {"content": "the pages", "ranking": "the ranking", "total": "both"}


def written(overview: Overview, format: str) -> Iterable[str]:
    blocks, records = KINDS[overview["kind"]]
    if format == "json":
        return FORMATS["json"].write(overview)
    if format == "csv":
        table = records(overview)
        return write_csv(
            table.header, ([round(c, 6) + 0.0 if isinstance(c, float) else c for c in r] for r in table.rows)
        )
    title, *rest = blocks(overview)
    rest += [*overview["notes"], f"{definitions(overview)} {overview['basis']['sentence']}"]
    lines = as_markdown(str(title), rest) if format == "markdown" else as_text(str(title), rest)
    return (f"{line}\n" for line in lines)


def _change(scores: dict[str, Any]) -> tuple[str, str]:
    return signed(scores["difference"]), " to ".join(map(signed, scores["interval"]))


def _open(counts: dict[str, int]) -> str:
    return ", ".join(f"{n:,} {state}" for state, n in counts.items() if n) or "none"


def _candidates(overview: Overview) -> Blocks:
    rows = overview["candidates"]
    yield f"{len(rows)} candidates against {overview['baseline']['name']}"
    yield Table(
        ("Candidate", "Verdict", "Open", "Why"),
        [(row["name"], row["verdict"], _open(row["open"]), row["summary"]) for row in rows],
    )
    for name in overview["definitions"]:
        scores = [(row["name"], row["measures"][name]) for row in rows]
        yield Table(
            (name, "Baseline", "Candidate", "Change", "95% interval", "p", "Holm's p"),
            [
                (
                    run,
                    f"{s['baseline']:.6f}",
                    f"{s['candidate']:.6f}",
                    *_change(s),
                    f"{s['p']:.4f}",
                    f"{s['p_holm']:.4f}",
                )
                for run, s in scores
            ],
        )
    yield HOLM


def _candidate_records(overview: Overview) -> Table:
    return Table(
        ("run", "verdict", "measure", *SCORES, "interval_low", "interval_high", "p", "p_holm", "open_items", "summary"),
        [
            (
                *(row["name"], row["verdict"], name, *(scores[each] for each in SCORES), *scores["interval"]),
                *(scores["p"], scores["p_holm"], sum(row["open"].values()), row["summary"]),
            )
            for row in overview["candidates"]
            for name, scores in row["measures"].items()
        ],
    )


def _content(overview: Overview) -> Blocks:
    sides = (f"{overview[side]['name']} on '{overview[side]['snapshot']}'" for side in ("baseline", "candidate"))
    yield f"Content comparison: {' → '.join(sides)}"
    yield overview["label"]
    yield overview["summary"]
    measures = overview["measures"].items()
    yield Table(
        ("Measure", "Old lists, old content", "Old lists, new content", "New lists, new content"),
        [(name, *(f"{scores[each]:.6f}" for each in content.SCORES)) for name, scores in measures],
    )
    yield Table(
        ("Measure", "Because of", "Change", "95% interval", "p"),
        [
            (name, label, *_change(scores[step]), f"{scores[step]['p']:.4f}")
            for name, scores in measures
            for step, label in STEP_NAMES.items()
        ],
    )
    yield f"Open on the old content: {_open(overview['open']['old'])}. On the new: {_open(overview['open']['new'])}."
    if moved := [row for row in overview["tasks"] if row["finding"] != "same" or row["results"]]:
        yield Table(
            ("Task", "Finding", "Pages", "Ranking", "Open", "What changed"),
            [
                (row["task"], row["label"], signed(row["content"]), signed(row["ranking"]), row["open"], _changed(row))
                for row in moved[: 2 * MOST_LISTED]
            ],
        )
    if len(moved) > 2 * MOST_LISTED:
        yield f"CSV and JSON hold the other {len(moved) - 2 * MOST_LISTED:,} tasks that changed."
    if overview["unpooled"]:
        yield "Some of these results are not in the queue. Add --pool to have them judged."


def _changed(row: dict[str, Any]) -> str:
    return " ".join(result["message"] for result in row["results"])


def _content_records(overview: Overview) -> Table:
    columns = (*content.SCORES, *content.STEPS, "finding")
    return Table(
        ("task", "measure", *columns, "open_items", "what_changed"),
        [
            (row["task"], overview["headline"], *(row[each] for each in columns), row["open"], _changed(row))
            for row in overview["tasks"]
        ],
    )


def _trend(overview: Overview) -> Blocks:
    yield f"{overview['headline']} of each run, rescored on today's grades"
    header = ("Run", "Made", overview["headline"], "Change", overview["coverage"], "Tasks", "Open")
    rows: list[Sequence[Any]] = []
    for point in overview["points"]:
        if point["breaks"]:
            yield Table(header, rows)
            yield f"The line breaks. {' '.join(each['message'] for each in point['breaks'])}"
            rows = []
        none = "incomplete" if point["missing"] else "no tasks"
        score, coverage = (none if point[key] is None else f"{point[key]:.6f}" for key in ("score", "coverage"))
        change = "" if point["change"] is None else signed(point["change"])
        rows.append((point["run"], point["made"][:10], score, change, coverage, point["tasks"], _open(point["open"])))
    yield Table(header, rows) if rows else "There are no runs yet. Import one with 'workbench import run'."
    if overview["decisions"]:
        yield Table(
            ("Decision", "Signed", "Baseline", "Candidate", "Measure", "Change", "95% interval"),
            [
                (
                    *(each["choice"] + " (override)" * each["override"], each["signed"][:10]),
                    *(each["baseline"], each["candidate"], each["headline"], *_change(each)),
                )
                for each in overview["decisions"]
            ],
        )


def _trend_records(overview: Overview) -> Table:
    columns = ("run", "made", "pack", "snapshot", "depth", "tasks", "missing", "score", "change", "coverage")
    return Table(
        ("measure", *columns, "open_items", "break"),
        [
            (
                *(overview["headline"], *(point[each] for each in columns), sum(point["open"].values())),
                " ".join(each["message"] for each in point["breaks"]),
            )
            for point in overview["points"]
        ],
    )


KINDS: dict[str, tuple[Callable[[Overview], Blocks], Callable[[Overview], Table]]] = {
    "candidates": (_candidates, _candidate_records),
    "content": (_content, _content_records),
    "trend": (_trend, _trend_records),
}
