"""Checking a bundle. It reads no database."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

from evaluation.domain.decisions.history import standing_from
from evaluation.portable.archive import unseal
from evaluation.portable.figures import REPORT_FIGURES, Difference, differences
from evaluation.portable.record import JUDGMENTS, RECORD, RULINGS, History, findings, hold_lists, signed_hashes
from evaluation.portable.stored import GRADES, STATE_NAMES, Stored, key_of
from evaluation.portable.tables import Files, Row, read_json, read_rules
from evaluation.reporting.inputs import Named
from evaluation.reporting.report import report_on
from workbench.errors import BadFile, Refused


@dataclass(frozen=True)
class Verified:
    record: Row
    fingerprint: str
    members: int
    items: int
    judgments: int
    noise: list[Difference]  # Resampled figures that came out near, but not equal to, those recorded.


def verify(name: str, stream: BinaryIO) -> Verified:
    """Refuse a bundle unless its hashes hold, and its states, figures and verdict follow from its judgments."""
    try:
        return _verify(*unseal(stream))
    except Refused as error:
        cause = str(error)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        cause = f"{RECORD} or a time in the judgments is not as a bundle has it ({type(error).__name__}: {error})"
    raise Refused(f"{name} does not verify: {printable(cause)}.")


def printable(text: str) -> str:
    """A bundle comes from someone else, and must not steer the terminal."""
    return "".join(filter(str.isprintable, text))


def _verify(files: Files, fingerprint: str) -> Verified:
    record = read_json(files, RECORD)
    report, top = record["report"], len(record["project"]["rubric"]) - 1
    stored, history = Stored.read(files, top, [report["baseline"], report["candidate"]]), History.read(files)
    changed = sorted({name for name, _ in signed_hashes(files).items() ^ record["sha256"].items()})
    blame = f". Changed since it was signed: {', '.join(changed)}" if changed else ""
    if fault := next(_wrong_states(stored, history), None):
        raise BadFile(fault[1] + blame, fault[0], GRADES)
    found = list(_wrong_figures(record, stored, history, files))
    if wrong := [each for each in found if not each.is_noise]:
        more = f" (and {len(wrong) - 1:,} more)" if len(wrong) > 1 else ""
        raise BadFile(f"{wrong[0]}{more}{blame}", name=RECORD)
    if changed:
        raise BadFile("it has been changed: its hash is not the one in the signed record", name=changed[0])
    return Verified(record, fingerprint, len(files), len(stored.items), len(history.judgments), found)


def _wrong_states(stored: Stored, history: History) -> Iterator[tuple[int | None, str]]:
    for said in (*history.judgments, *history.rulings):
        if not said["stale"] and key_of(said) not in stored.items:
            yield None, f"it lacks '{Named(*key_of(said)[1:])}' for task '{said['task']}', which was judged"
    for key, row in stored.items.items():
        found = standing_from(history, key, row["reviews"])._asdict()
        found["state"] = STATE_NAMES[found["state"]]
        for name in ("state", "grade", "highest", "flagged"):
            if found[name] != row[name]:
                item, sources = f"'{Named(*key[1:])}' for task '{key[0]}'", f"{JUDGMENTS} and {RULINGS}"
                yield row["line"], f"{item} has {name} {row[name]}, but {sources} give {found[name]}"


def _wrong_figures(record: Row, stored: Stored, history: History, files: Files) -> Iterator[Difference]:
    rules, inputs, decision = read_rules(files, stored.top), stored.inputs(), record["decision"]
    report = report_on(inputs, rules)
    for name in REPORT_FIGURES:
        yield from differences(record["report"][name], report[name], f"report.{name}")
    derived = findings(stored, inputs, history, rules, record["newly_judged"]["since"]) | {
        "decision": {"verdict": report["verdict"], "override": decision["choice"] != report["verdict"]},
        "hold": hold_lists(report, "", decision["retest"]) if decision["choice"] == "hold" else None,
    }
    for name, found in derived.items():
        yield from differences(record[name], found, name)
