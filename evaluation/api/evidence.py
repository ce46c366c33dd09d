"""Evidence beside the grades: the logs' figures, notes, sampled lists, clicks and observed readers."""

from typing import Any, Literal

from ninja import Field, Query, Schema

from evaluation.domain.evidence import clicks, list_samples, observing, traffic, traffic_notes
from judging.domain.reviewing.reviewers import reviewer_of
from workbench.accounts.models import Member, Role
from workbench.api.bodies import Body
from workbench.api.operations import Operations
from workbench.api.paging import MOST, USUAL, Page, Paging, page

operations = Operations("Evidence")
DAY = "As 2026-03-31, in UTC."
Row = dict[str, Any]


class Around(Schema):
    decision: int | None = Field(None, description="Compare around this decision's launch, or its signing.")
    day: str | None = Field(None, description=f"{DAY} By default the last launch's. Empty for plain rates.")
    weeks: int = Field(traffic.USUAL_WEEKS, description="On each side, at most.")


class NewNote(Body):
    kind: Literal["launch", "tracking"]
    day: str = Field(description=DAY)
    text: str
    decision: int | None = Field(None, description="The decision that a launch put live.")


class Note(Schema):
    id: int
    kind: str
    day: str
    text: str
    decision: int | None
    by: str


class OneNote(Schema):
    id: int


class Traffic(Schema):
    decision: int | None
    day: str | None
    day_from: Literal["given", "launch", "decision"] | None
    spans: Row | None = Field(description="`days`, and the first and last day `before` and `after`. Null if plain.")
    warnings: list[str]
    notes: list[Note]
    holdout: int = Field(description="How many tasks are left out of every figure.")
    all: Row | None = Field(description="`searches`, and the figures `zero_results`, `clicks` and `position`.")
    groups: list[Row]
    tasks: list[Row]
    tasks_without_traffic: int
    days: list[Row]


class NewListSample(Body):
    size: int = list_samples.USUAL_SIZE
    depth: int = list_samples.USUAL_DEPTH
    seed: int = list_samples.USUAL_SEED
    log: int | None = Field(None, description="Its import's number. By default the newest log that has lists.")


class FailedList(Schema):
    task: str
    query: str
    searches: int


class ListSample(Schema):
    id: int
    log: str
    seed: int
    depth: int
    by: str
    searches: int
    acceptable: int
    failed: int
    open: int
    left_out: int
    interval: list[float] | None = Field(description="Of the acceptable share, however the open lists end.")
    share_of_log: float = Field(description="Of the log's searches with results, those that could be drawn.")
    failures: list[FailedList]


class Window(Schema):
    limit: int = Field(USUAL, ge=1, le=MOST)
    offset: int = Field(0, ge=0, description="How many to skip. The order changes with the grades.")


class GradedResult(Schema):
    key: str
    doc: str
    anchor: str
    grade: int


class Contradiction(Schema):
    task: str
    chosen: GradedResult
    passed: GradedResult
    times: int
    opposite: int
    shared: bool = Field(description="Another task has the same query, so these may be its readers.")


class Contradictions(Schema):
    total: int
    results: list[Contradiction]


class OfTask(Paging):
    task: str = Field(description="The case ID.")


class NewObservation(Body):
    task: str = Field(description="The case ID.")
    found: bool | None = None
    recognised: bool | None = None
    completed: bool | None = None
    notes: str = Field("", description="Never name the reader.")
    day: str = Field("", description=f"{DAY} By default today.")


class NewStrike(Body):
    observation: int
    reason: str


class Struck(Schema):
    reason: str
    by: str


class Observation(Schema):
    id: int
    task: str
    day: str
    found: bool | None
    recognised: bool | None
    completed: bool | None
    notes: str
    by: str
    earlier_conditions: bool
    struck: Struck | None


@operations.get("/traffic", Role.LEAD, Traffic)
def get_traffic(member: Member, around: Query[Around]) -> Row:
    """Read the logs' figures before and after a day, with the notes.

    Before and after does not show cause.
    """
    decision = traffic_notes.find_decision(member.project, around.decision)
    return traffic.traffic(member.project, decision, around.day, around.weeks)


@operations.post("/traffic/notes", Role.LEAD, {201: Note})
def add_note(member: Member, note: NewNote) -> Row:
    """Note a launch or a tracking change."""
    return traffic.described(traffic_notes.add_note(member.project, **note.model_dump(), by=member.user.username))


@operations.delete("/traffic/notes", Role.LEAD, {204: None})
def remove_note(member: Member, note: Query[OneNote]) -> None:
    """Remove a note."""
    traffic_notes.remove_note(member.project, note.id)


@operations.post("/traffic/samples", Role.LEAD, {201: ListSample})
def sample_lists(member: Member, sample: NewListSample) -> Row:
    """Send a sample of the logged searches that returned results for blind review."""
    drawn = list_samples.draw(member.project, **sample.model_dump(), by=member.user.username)
    return list_samples.outcomes(member.project, [drawn], reviewer_of(member))[0]


@operations.get("/traffic/samples", Role.LEAD, Page[ListSample])
def list_list_samples(member: Member, paging: Query[Paging]) -> Row:
    """List the samples, with how many of their searches held an acceptable result."""
    found = page(list_samples.samples_of(member.project), paging)
    return found | {"results": list_samples.outcomes(member.project, found["results"], reviewer_of(member))}


@operations.get("/clicks", Role.LEAD, Contradictions)
def list_contradictions(member: Member, window: Query[Window]) -> Row:
    """List where clicks contradict the grades, the most frequent first.

    You are no longer offered the items that it returns.
    """
    found = clicks.contradictions(member.project)
    shown = clicks.shown_to(reviewer_of(member), found[window.offset :][: window.limit])
    return {"total": len(found), "results": [clicks.described(row) for row in shown]}


@operations.get("/observations", Role.EDITOR, Page[Observation])
def list_observations(member: Member, wanted: Query[OfTask]) -> Row:
    """List a task's observations."""
    found = page(observing.observations_of(observing.find_task(member.project, wanted.task)), wanted)
    return found | {"results": [observing.described(each) for each in found["results"]]}


@operations.post("/observations", Role.EDITOR, {201: Observation})
def observe(member: Member, seen: NewObservation) -> Row:
    """Record that a reader did or did not find, recognise and complete a task."""
    task = observing.find_task(member.project, seen.task)
    return observing.described(observing.observe(task, **seen.model_dump(exclude={"task"}), by=member.user.username))


@operations.post("/observations/strikes", Role.EDITOR, Observation)
def strike_observation(member: Member, strike: NewStrike) -> Row:
    """Strike out an observation that was a mistake."""
    struck = observing.strike(member.project, strike.observation, reason=strike.reason, by=member.user.username)
    return observing.described(struck)
