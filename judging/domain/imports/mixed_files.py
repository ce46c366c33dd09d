"""The tasks and documents that another tool's file brings along with its grades or results."""

from dataclasses import replace
from typing import Any

from judging.domain.content.contents import newest_snapshot
from judging.domain.content.destinations import Resolver
from judging.domain.content.places import Place
from judging.domain.imports.imported_grades import import_grades
from judging.domain.imports.joined_anchors import Sections
from judging.domain.outcome import Outcome
from judging.domain.results.exclusions import set_excluded
from judging.domain.results.runs import add_run, find_snapshot
from judging.domain.snapshots import freezing
from judging.domain.tasks.packs import change_pack
from judging.formats.parts import Parts
from judging.formats.records import DocumentRecord, Hit, ListRecord, TaskRecord
from judging.models import Import, State
from workbench.wording import count, some

LONGEST_TITLE = 500


def bring_pack(imported: Import, records: list[TaskRecord], **options: Any) -> Outcome:
    outcome = change_pack(imported.project, records, by=imported.by, **options)
    excluding = set_excluded(imported, records)
    return excluding[0] if excluding and not outcome.changed else _together(outcome, excluding)


def bring_grades(imported: Import, parts: Parts, **options: Any) -> Outcome:
    """Call it under the project's lock. `options` are those of `import_grades`."""
    project = imported.project
    brought = [*_tasks(imported, list(parts.tasks.values())), *_documents(imported, list(parts.documents.values()))]
    if parts.anchors_joined:
        sections = Sections(project, find_snapshot(project, options.get("snapshot") or "latest"))
        brought += sections.restore_grades(parts.grades)
    outcome = import_grades(imported, parts.grades, **options)
    return _together(outcome, brought)


def bring_run(imported: Import, parts: Parts, lists: list[ListRecord], **options: Any) -> Outcome:
    """As `bring_grades`, for `add_run`. A run adds tasks only to a project that has none, and freezes nothing."""
    project = imported.project
    brought = [] if project.packs.exists() else _tasks(imported, list(parts.tasks.values()))
    if parts.anchors_joined:
        brought += Sections(project, find_snapshot(project, options.get("snapshot", ""))).restore_lists(lists)
    outcome = add_run(project, lists, by=imported.by, **options)
    if any(record.grade for record in parts.grades):
        outcome.notes.append("The file also holds grades. To store them, import it as judgments too.")
    return _together(outcome, brought)


def _together(outcome: Outcome, brought: list[Outcome]) -> Outcome:
    notes = [note for each in brought for note in (each.summary, *each.notes) if note]
    return Outcome(outcome.summary, notes + outcome.notes, outcome.changed or any(each.changed for each in brought))


def _tasks(imported: Import, records: list[TaskRecord]) -> list[Outcome]:
    """Add the tasks that the pack lacks. One that it has gains only a condition, and only if it has no grade yet."""
    if not records:
        return []
    project = imported.project
    by_id = {task.case_id: task for task in project.tasks.all()}
    by_query = {query: task for task in by_id.values() if not task.retired for query in task.queries}
    graded = set(project.items.filter(state__gt=State.STALE).values_list("task", flat=True).distinct())
    changes: list[TaskRecord] = []
    differing: list[str] = []
    for record in records:
        if record.case_id:
            known = [by_id[record.case_id]] if record.case_id in by_id else []
            new = [] if known else record.queries
        else:
            known = [by_query[query] for query in record.queries if query in by_query]
            new = [query for query in record.queries if query not in by_query]
        if new:
            changes.append(replace(record, queries=new))
        for task in known:
            if record.acceptance in (None, task.acceptance) or task.retired:
                continue
            if task.acceptance or task.pk in graded:
                differing.append(task.case_id)
            else:
                changes.append(TaskRecord(record.line, task.case_id, task.queries, record.acceptance))
    outcomes = [change_pack(project, changes, by=imported.by)] if changes else []
    if differing:
        kept = f"The pack keeps its own condition for {count(len(differing), 'task')}: {some(differing)}."
        outcomes.append(Outcome(f"{kept} To take the file's, import it as a pack.", changed=False))
    return [*outcomes, *set_excluded(imported, records)]


def _documents(imported: Import, records: list[DocumentRecord]) -> list[Outcome]:
    """They become the first snapshot. A later one would lack or alter the corpus, so then they only give titles."""
    if not records:
        return []
    project, snapshot = imported.project, newest_snapshot(imported.project)
    known = set() if snapshot else set(project.destination_set.values_list("doc", flat=True))
    if not snapshot and (not known or any(record.id in known for record in records)):
        frozen = freezing.freeze(project, freezing.prepare(project, records))
        frozen.notes.append("The grades belong to these fields, and go stale if a later corpus gives other content.")
        return [frozen]
    resolver = Resolver(project, snapshot)
    places = {Hit(each.id, title=_title(each)): Place(each.id, "", url=each.url) for each in records}
    if snapshot:
        lacking = resolver.lacking(places.values())
        places = {hit: place for hit, place in places.items() if place.doc in lacking}
    resolver.destinations(places)
    note = f"No snapshot holds {count(len(places), 'document')} of the file, so their cards show only its titles."
    return [Outcome(note, changed=False)] if places else []


def _title(record: DocumentRecord) -> str:
    return record.title or " · ".join(record.fields.values())[:LONGEST_TITLE]
