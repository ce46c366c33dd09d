"""Notes of launches and tracking changes."""

from evaluation.domain.evidence.days import read_day
from evaluation.models import Decision, TrafficNote
from judging.domain.reviewing.grading import check_reason
from workbench.accounts.models import Project
from workbench.errors import Refused

LONGEST = 500


def find_decision(project: Project, number: int | None) -> Decision | None:
    if number is None:
        return None
    if not (decision := project.decisions.filter(pk=number).first()):
        raise Refused(f"There is no decision {number} in this project.")
    return decision


def add_note(project: Project, *, kind: str, day: str, text: str, by: str, decision: int | None = None) -> TrafficNote:
    """The same note given twice is stored once."""
    if kind not in TrafficNote.Kind.values:
        raise Refused(f"A note's kind is {' or '.join(TrafficNote.Kind.values)}.")
    if len(text) > LONGEST or not (text := check_reason(text)):
        raise Refused(f"A note says what changed, in up to {LONGEST} characters.")
    if decision is not None and kind != TrafficNote.Kind.LAUNCH:
        raise Refused("Only a launch belongs to a decision.")
    said = {"kind": kind, "day": read_day(day), "text": text, "decision": find_decision(project, decision)}
    return project.traffic_notes.filter(**said).first() or project.traffic_notes.create(**said, by=by)


def remove_note(project: Project, number: int) -> None:
    if not project.traffic_notes.filter(pk=number).delete()[0]:
        raise Refused(f"There is no note {number} in this project.")
