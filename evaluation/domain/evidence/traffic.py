"""What readers did before and after a day: for all traffic, for each group and for each task. It feeds no report."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache
from itertools import combinations

import numpy as np

from evaluation.domain.evidence.days import read_day
from evaluation.domain.evidence.log_matching import open_tasks, tasks_by_query
from evaluation.domain.evidence.traffic_counts import UNDATED, by_query, daily, logs_with_rates
from evaluation.models import Decision, TrafficNote
from evaluation.reporting.traffic import LABELS, Row, Spans, compared_rows, day_rows, has_changed, plain_rows
from evaluation.scoring.arrays import Floats
from evaluation.scoring.rates import COUNTS, LEAST_DAYS, LEAST_SEARCHES
from judging.domain.tasks.packs import pack_number
from judging.models import Log, Task
from workbench.accounts.models import Project
from workbench.errors import Refused
from workbench.wording import count, some

USUAL_WEEKS, MOST_WEEKS = 4, 26
DAYS_CHARTED = 120  # The latest, when nothing is compared.
NO_LOG = "There is no log of searches yet. A list of only those that found nothing gives no rates."


def traffic(
    project: Project, decision: Decision | None = None, day: str | None = None, weeks: int = USUAL_WEEKS
) -> Row:
    """With no `day`, it is that of the launch or the decision. With an empty one, the rates are plain."""
    if not 1 <= weeks <= MOST_WEEKS:
        raise Refused(f"Compare from 1 to {MOST_WEEKS} weeks on each side.")
    notes, logs = list(project.traffic_notes.all()), logs_with_rates(project)
    if day is None:
        split, source = _usual_day(notes, decision)
    else:
        split, source = (read_day(day), "given") if day else (None, None)
    version = project.created_at, pack_number(project), [log.source.created_at for log in logs]
    found, spans, warnings = _figures(project, tuple(logs), split, weeks, str(version))
    if spans:
        warnings = [*_other_events(project, notes, decision, spans), *warnings]
        if decision and decision.choice == Decision.Choice.HOLD:
            warnings.insert(0, "This decision was to hold, so readers may never have met the candidate.")
    return {
        "decision": decision and decision.pk,
        "day": split and str(split),
        "day_from": source,
        "spans": spans and spans.described(),
        "warnings": warnings if logs else [NO_LOG],
        "notes": [described(note) for note in notes],
        "holdout": project.tasks.filter(retired=False, holdout=True).count(),
    } | found


def described(note: TrafficNote) -> Row:
    said = {"id": note.pk, "kind": note.kind, "day": str(note.day), "text": note.text}
    return said | {"decision": note.decision_id, "by": note.by}


def task_traffic(task: Task) -> Row | None:
    """One task's plain rates over all of the logs. A holdout task has none."""
    queries = [] if task.holdout else list(tasks_by_query(task.project, [task]))
    [row] = plain_rows(by_query(logs_with_rates(task.project), queries).sum(axis=0, keepdims=True))
    return row if row["searches"] else None


def _usual_day(notes: list[TrafficNote], decision: Decision | None) -> tuple[date | None, str | None]:
    launches = [note for note in notes if note.kind == TrafficNote.Kind.LAUNCH]
    if decision:
        own = [note for note in launches if note.decision_id == decision.pk]
        return (own[-1].day, "launch") if own else (decision.created_at.date(), "decision")
    return (launches[-1].day, "launch") if launches else (None, None)


@lru_cache(maxsize=4)
def _figures(
    project: Project, logs: tuple[Log, ...], split: date | None, weeks: int, version: str
) -> tuple[Row, Spans | None, list[str]]:
    """Kept until the pack or the logs change, so that paging is quick. The value is shared, and must not be changed."""
    tasks = open_tasks(project)
    matched = tasks_by_query(project, tasks)
    days = daily(project, logs, matched)
    dated = {day: counts for day, counts in days.items() if day != UNDATED}
    spans, warnings = _spans(list(dated), split, weeks) if split and days else (None, [])
    if spans:
        ordinals = range(spans.whole[0].toordinal(), spans.whole[1].toordinal() + 1)
        everything = np.array([[dated.get(day, np.zeros(len(COUNTS))) for day in ordinals]])
        warnings += _gaps(everything[0], spans, days.get(UNDATED))
    else:
        ordinals = range(max(dated, default=0) - DAYS_CHARTED + 1, max(dated, default=0) + 1)
        everything = np.array(list(days.values())).reshape(1, len(days), len(COUNTS))

    def rows(counts: Floats) -> list[Row]:
        return compared_rows(counts, spans) if spans else plain_rows(counts)

    def table(key: str, members: dict[str, list[int]]) -> list[Row]:
        sums = np.array([of_query[places].sum(axis=0) for places in members.values()])
        found = rows(sums.reshape(len(members), *of_query.shape[1:]))
        named = [{key: name} | row for name, row in zip(members, found, strict=True) if row["searches"]]
        return sorted(named, key=lambda row: (not has_changed(row), -row["searches"], row[key]))

    of_query = by_query(logs, list(matched), spans.whole if spans else None)
    of_group, of_task = defaultdict(list), defaultdict(list)
    for at, sharing in enumerate(matched.values()):
        for group in {group for task in sharing for group in task.groups}:
            of_group[group].append(at)
        for task in sharing:
            of_task[task.case_id].append(at)
    shared = {task.case_id for sharing in matched.values() if len(sharing) > 1 for task in sharing}
    task_rows = [row | {"shared": row["task"] in shared} for row in table("task", of_task)]
    [whole] = rows(everything)
    found = {
        "all": whole if days else None,
        "groups": table("group", of_group),
        "tasks": task_rows,
        "tasks_without_traffic": len(tasks) - len(task_rows),
        "days": day_rows({day: counts for day, counts in dated.items() if day in ordinals}),
    }
    return found, spans, [*warnings, *_thin(whole, spans), *_about_logs(logs, spans)]


def _spans(dated: list[int], split: date, weeks: int) -> tuple[Spans | None, list[str]]:
    plain = "so these are plain rates over all of the logs."
    if not dated:
        return None, [f"The logs give no dates, {plain}"]
    room = {"before": split.toordinal() - min(dated), "after": max(dated) - split.toordinal()}
    side = min(room, key=room.__getitem__)
    if room[side] < 1:
        return None, [f"The logs hold no day {side} {split}, {plain} Import a log that does, or choose another day."]
    if room[side] < 7:
        short = f"The logs reach only {count(room[side], 'day')} {side} {split}."
        return Spans(split, room[side]), [f"{short} The spans are not whole weeks, so their weekdays differ."]
    return Spans(split, 7 * min(weeks, room[side] // 7)), []


def _gaps(counts: Floats, spans: Spans, undated: Floats | None) -> Iterator[str]:
    before, after = counts[: spans.days], counts[spans.days + 1 :]
    silent = [int((side[:, 0] == 0).sum()) for side in (before, after)]
    if any(silent):
        yield f"No search is logged on {count(silent[0], 'day')} before and {silent[1]:,} after. Is a log missing?"
    if undated is not None:
        yield f"Left out, since their log gives no dates: {count(round(undated[0]), 'search', 'searches')}."
    old, new = (dict(zip(COUNTS, side.sum(axis=0), strict=True)) for side in (before, after))
    for known, what in (("counted", "whether it found anything"), ("tracked", "whether it led to a click")):
        shares = [side[known] / side["searches"] for side in (old, new) if side["searches"]]
        if shares and max(shares) - min(shares) > 0.1:
            said = f"The logs say {what} for {shares[0]:.0%} of searches before and {shares[1]:.0%} after."
            yield f"{said} Did the tracking change?"


def _thin(whole: Row, spans: Spans | None) -> Iterator[str]:
    thin = [label.lower() for figure, label in LABELS.items() if (whole[figure] or {}).get("finding") == "too_little"]
    if thin or (spans and not whole["searches"]):
        yield (
            f"There is too little traffic to compare{' the ' * bool(thin)}{', '.join(thin)}: each span needs "
            f"{LEAST_SEARCHES} searches that have the figure, on at least {LEAST_DAYS} days."
        )


def _about_logs(logs: Sequence[Log], spans: Spans | None) -> Iterator[str]:
    first, last = spans.whole if spans else (date.min, date.max)
    reach = {
        log: (max(log.first_day, first), min(log.last_day, last)) for log in logs if log.first_day and log.last_day
    }
    used = [log for log, (start, end) in reach.items() if start <= end]
    # One log often ends on the day that the next begins.
    pairs = (pair for pair in combinations(used, 2) if max(reach[x][0] for x in pair) < min(reach[x][1] for x in pair))
    if names := dict.fromkeys(log for pair in pairs for log in pair):
        overlap = some(log.source.file_name for log in names)
        yield f"Logs overlap in time, and a search that is in two of them counts twice: {overlap}."
    if spans and len(formats := sorted({log.format for log in used})) > 1:
        yield f"The spans draw on logs of different formats ({', '.join(formats)}), which may not count alike."


def _other_events(project: Project, notes: list[TrafficNote], decision: Decision | None, spans: Spans) -> Iterator[str]:
    first, last = spans.whole
    for note in notes:
        if first <= note.day <= last and (note.kind, note.day) != (TrafficNote.Kind.LAUNCH, spans.day):
            is_launch = note.kind == TrafficNote.Kind.LAUNCH
            what = "Another launch" if is_launch else "A tracking change"
            yield f"{what} on {note.day} falls inside the spans, and may explain a difference: {note.text}"
    shipped = project.decisions.filter(choice=Decision.Choice.SHIP, launches=None, created_at__date__range=spans.whole)
    for other in shipped.exclude(created_at__date=spans.day):
        if other != decision:
            yield f"Decision {other.pk} to ship was signed inside the spans, on {other.created_at.date()}."
