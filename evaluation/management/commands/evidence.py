from argparse import ArgumentParser
from typing import Any

from evaluation.domain.evidence import clicks, list_samples, observing, traffic, traffic_notes
from evaluation.models import TrafficNote
from evaluation.reporting.traffic import as_text
from workbench.accounts.audit import COMMAND_LINE
from workbench.accounts.models import Project
from workbench.accounts.projects import find_project
from workbench.command import WorkbenchCommand
from workbench.errors import Refused

ACTIONS = {
    "traffic": "print the logs' zero-result rate, click rate and click position, before and after a day",
    "note": "note a launch or a tracking change",
    "unnote": "remove a note",
    "sample": "send a sample of the logged searches that returned results for blind review",
    "samples": "say how many sampled searches held an acceptable result",
    "clicks": "list where clicks contradict the grades",
    "observe": "record that a reader did or did not find, recognise and complete a task",
    "observations": "list a task's observations",
    "strike": "strike out an observation",
}
Told = tuple[Any, list[str]]  # As a value for JSON, and as lines.


class Command(WorkbenchCommand):
    help = "Read or add the evidence beside the grades: traffic, notes, sampled lists, clicks and observed readers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        each = {name: actions.add_parser(name, help=about) for name, about in ACTIONS.items()}
        for action in each.values():
            action.add_argument("slug")
            action.add_argument("--json", action="store_true")
        when = each["traffic"].add_mutually_exclusive_group()
        when.add_argument("--day", help="as 2026-03-31 (default: that of the launch, or of the decision)")
        when.add_argument("--plain", dest="day", action="store_const", const="", help="compare nothing")
        each["traffic"].add_argument("--weeks", type=int, default=traffic.USUAL_WEEKS, help="on each side, at most")
        each["note"].add_argument("kind", choices=TrafficNote.Kind.values)
        each["note"].add_argument("day")
        each["note"].add_argument("text")
        for name in ("traffic", "note"):
            each[name].add_argument("--decision", type=int, metavar="NUMBER")
        each["sample"].add_argument("--size", type=int, default=list_samples.USUAL_SIZE, help="how many searches")
        each["sample"].add_argument("--depth", type=int, default=list_samples.USUAL_DEPTH, help="results of each")
        each["sample"].add_argument("--seed", type=int, default=list_samples.USUAL_SEED)
        each["sample"].add_argument("--log", type=int, metavar="NUMBER", help="its import (default: the newest)")
        for name in ("observe", "observations"):
            each[name].add_argument("task", help="its case ID")
        for step in observing.STEPS:
            each["observe"].add_argument(f"--{step}", choices=("yes", "no"))
        each["observe"].add_argument("--notes", default="", help="never name the reader")
        each["observe"].add_argument("--day", default="", help="default: today")
        for name in ("unnote", "strike"):
            each[name].add_argument("number", type=int)
        each["strike"].add_argument("--reason", required=True)
        for name in ("note", "sample", "observe", "strike"):
            each[name].add_argument("--by", default=COMMAND_LINE, metavar="NAME", help="your own name")

    def handle(self, *, action: str, slug: str, json: bool, **options: Any) -> None:
        if not (0 < len((by := options.get("by", COMMAND_LINE)).strip()) <= 150 and by.isprintable()):
            raise Refused("--by takes a name of up to 150 printable characters.")
        value, lines = getattr(self, f"_{action}")(find_project(slug), **options)
        if json:
            self.write_json(value)
        else:
            self.write_lines(lines)

    def _traffic(self, project: Project, decision: int | None, day: str | None, weeks: int, **rest: Any) -> Told:
        found = traffic.traffic(project, traffic_notes.find_decision(project, decision), day, weeks)
        return found, [*as_text(found), *map(_note_line, found["notes"])]

    def _note(self, project: Project, **options: Any) -> Told:
        said = {name: options[name] for name in ("kind", "day", "text", "decision", "by")}
        note = traffic.described(traffic_notes.add_note(project, **said))
        return note, [_note_line(note)]

    def _unnote(self, project: Project, number: int, **rest: Any) -> Told:
        traffic_notes.remove_note(project, number)
        return {"removed": number}, [f"Removed note {number}."]

    def _sample(self, project: Project, **options: Any) -> Told:
        drawn = list_samples.draw(project, **{name: options[name] for name in ("size", "depth", "seed", "log", "by")})
        [found] = list_samples.outcomes(project, [drawn])
        return found, [_sample_line(found)]

    def _samples(self, project: Project, **rest: Any) -> Told:
        found = list_samples.outcomes(project, list(list_samples.samples_of(project)))
        return found, [*map(_sample_line, found)] or [
            f"None yet. 'workbench evidence sample {project.slug}' draws one."
        ]

    def _clicks(self, project: Project, **rest: Any) -> Told:
        rows = clicks.shown_to(None, clicks.contradictions(project))
        lines = [
            f"{row['task'].case_id}: chose {row['chosen'].destination} (grade {row['chosen'].grade}) rather than "
            f"{row['passed'].destination} (grade {row['passed'].grade}) {row['times']:,} times"
            for row in rows
        ]
        return [*map(clicks.described, rows)], lines or ["No clicks contradict the grades."]

    def _observe(self, project: Project, task: str, notes: str, day: str, by: str, **rest: Any) -> Told:
        steps = {step: rest[step] and rest[step] == "yes" for step in observing.STEPS}
        made = observing.observe(observing.find_task(project, task), **steps, notes=notes, day=day, by=by)
        return (seen := observing.described(made)), [_observation_line(seen)]

    def _observations(self, project: Project, task: str, **rest: Any) -> Told:
        found = [*map(observing.described, observing.observations_of(observing.find_task(project, task)))]
        return found, [*map(_observation_line, found)] or ["Nobody has been observed yet."]

    def _strike(self, project: Project, number: int, reason: str, by: str, **rest: Any) -> Told:
        seen = observing.described(observing.strike(project, number, reason=reason, by=by))
        return seen, [_observation_line(seen)]


def _note_line(note: dict[str, Any]) -> str:
    return "Note {id}, {kind} on {day}: {text}".format_map(note)


def _sample_line(sample: dict[str, Any]) -> str:
    within = (
        " The 95% interval of the share is {:.0%} to {:.0%}.".format(*sample["interval"]) if sample["interval"] else ""
    )
    return (
        "Sample {id} of {log}: of {searches:,} searches with results, {acceptable:,} held an acceptable one in the "
        "top {depth}, {failed:,} held none and {open:,} wait for grades."
    ).format_map(sample) + within


def _observation_line(seen: dict[str, Any]) -> str:
    steps = ", ".join(f"{step} {'yes' if seen[step] else 'no'}" for step in observing.STEPS if seen[step] is not None)
    said = f"struck out. {seen['struck']['reason']}" if seen["struck"] else f"{steps}. {seen['notes']}"
    earlier = ", under earlier conditions" * seen["earlier_conditions"]
    return f"Observation {seen['id']} on {seen['day']}{earlier}: {said}".strip()
