"""Taking a mistaken import back. Its grades stay in the history; its runs and snapshots are removed."""

from collections import defaultdict
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from judging.domain.imports.import_entries import withdrawn
from judging.domain.imports.logs import remove_log
from judging.domain.locking import bump_revision, locked
from judging.domain.outcome import Outcome
from judging.domain.results.runs import resolve_again
from judging.domain.reviewing import rebinding
from judging.domain.reviewing.items import synchronise
from judging.domain.reviewing.ledger import restate
from judging.domain.tasks.packs import Grades, change_pack
from judging.formats.records import TaskRecord
from judging.models import Content, Import, Item, Judgment, KnownAnswer, Ruling, State, Suggestion, TaskVersion
from workbench import bulk
from workbench.accounts.models import Project
from workbench.errors import Refused
from workbench.rows import Among
from workbench.wording import count, some


def _makeable(project: Project) -> dict[str, QuerySet[Any]]:
    answers = KnownAnswer.objects.filter(task__project=project)
    return {
        "packs": project.packs.all(),
        "snapshots": project.snapshots.all(),
        "runs": project.runs.all(),
        "answers": answers,
    }


def note_made(imported: Import, summary: str) -> None:
    """Call it at the end of an import, while the project is still locked."""
    since = {
        name: rows.filter(created_at__gte=imported.created_at) for name, rows in _makeable(imported.project).items()
    }
    made = {name: list(rows.values_list("pk", flat=True)) for name, rows in since.items()}
    Import.objects.filter(pk=imported.pk).update(made=imported.made | made, summary=summary)


def made_by(imported: Import) -> dict[str, QuerySet[Any]]:
    return {
        name: rows.filter(Among("pk", imported.made.get(name, [])))
        for name, rows in _makeable(imported.project).items()
    }


def withdraw(imported: Import, by: str) -> Outcome:
    project = imported.project
    with locked(project):
        # With no digest, the same file can be imported afresh.
        standing = project.imports.filter(pk=imported.pk, withdrawn_at=None)
        if not standing.update(withdrawn_at=timezone.now(), withdrawn_by=by, digest=""):
            raise Refused("This import has been withdrawn already.")
        if imported.kind == "log":  # No grade or report rests on one.
            return withdrawn(imported, by, remove_log(imported), [])
        made = made_by(imported)
        notes: list[str] = []
        made["answers"].delete()
        _hand_over(imported)
        _put_back_excluded(imported)
        done = [_grades(imported), _runs(project, made["runs"]), _snapshots(project, made["snapshots"])]
        done.append(_packs(imported, made["packs"], by, notes))
        synchronise(project)
        bump_revision(project)
        return withdrawn(imported, by, ", ".join(filter(None, done)) or "nothing of it was still in use", notes)


def _hand_over(imported: Import) -> None:
    """A grade that a later file repeats becomes that file's."""
    managers: dict[str, Any] = {
        "judgment": Judgment.objects,
        "ruling": Ruling.objects,
        "suggestion": Suggestion.objects,
    }
    for later in imported.project.imports.filter(pk__gt=imported.pk, withdrawn_at=None).order_by("id").iterator(1):
        for kind, rows in managers.items():
            if repeated := [pk for of, pk in later.made.get("confirmed", ()) if of == kind]:
                rows.filter(Among("pk", repeated), source=imported).update(source=later)


def _put_back_excluded(imported: Import) -> None:
    changes = {task: (before, after) for task, before, after in imported.made.get("excluded", ())}
    tasks = [
        task for task in imported.project.tasks.filter(Among("pk", changes)) if task.excluded == changes[task.pk][1]
    ]
    for task in tasks:
        task.excluded = changes[task.pk][0]
    bulk.update(tasks, ["excluded"])


def _grades(imported: Import) -> str:
    """Whatever one of its judgments superseded counts again. A correction made since then stands."""
    of_project = {"item__project": imported.project, "source": imported}
    judgments = Judgment.objects.filter(**of_project, current=True)
    others: list[QuerySet[Any]] = [Ruling.objects.filter(**of_project), Suggestion.objects.filter(**of_project)]
    said = set(judgments.values_list("item", "reviewer"))
    tasks = {task for rows in (judgments, *others) for task in rows.values_list("item__task", flat=True).distinct()}
    number = judgments.update(current=False) + sum(rows.update(withdrawn=True) for rows in others)
    earlier = Judgment.objects.filter(Among("item", {item for item, _ in said}), source__withdrawn_at=None)
    last = {(item, reviewer): pk for pk, item, reviewer in earlier.order_by("id").values_list("pk", "item", "reviewer")}
    restored = [pk for say, pk in last.items() if say in said]
    Judgment.objects.filter(Among("pk", restored)).update(current=True)
    restate(tasks)
    again = f" and {count(len(restored), 'earlier one')} restored" * bool(restored)
    return f"{count(number, 'grade')} taken back{again}" * bool(number)


def _runs(project: Project, runs: QuerySet[Any]) -> str:
    names = [str(run) for run in runs]
    for pool in project.pools.filter(baseline__in=runs):
        if other := pool.runs.exclude(pk__in=runs).first():
            pool.baseline = other
            pool.save()
    runs.delete()
    return f"run {some(names)} removed with its comparisons" * bool(names)


def _snapshots(project: Project, snapshots: QuerySet[Any]) -> str:
    if not (names := [snapshot.name for snapshot in snapshots]):
        return ""
    made_on = project.runs.filter(snapshot__in=snapshots)
    if project.snapshots.count() == len(names):
        made_on.update(snapshot=None)
        rebinding.unbind(project)
    elif made_on:
        raise Refused(
            f"Runs were made on this snapshot: {some(made_on)}. Withdraw them first, or import a newer corpus."
        )
    snapshots.delete()
    Content.objects.filter(snapshot__project=project).delete()
    resolve_again(project, project.runs.filter(has_urls=True))
    return f"snapshot {some(names)} removed"


def _in_use(imported: Import, case_ids: list[str]) -> list[str]:
    """Tasks that other grades rest on. Those that only came along with a file also stay for another's run."""
    if imported.kind != "pack" and imported.project.runs.filter(created_at__gt=imported.created_at).exists():
        return case_ids
    graded = Exists(Item.objects.filter(task=OuterRef("pk"), state__gt=State.STALE))
    used = set(imported.project.tasks.filter(graded).values_list("case_id", flat=True))
    return [case_id for case_id in case_ids if case_id in used]


def _packs(imported: Import, packs: QuerySet[Any], by: str, notes: list[str]) -> str:
    """A new pack puts back each task that nobody has changed since."""
    project = imported.project
    void = {
        pk
        for made in project.imports.exclude(withdrawn_at=None).values_list("made__packs", flat=True)
        for pk in made or ()
    }
    own, versions = set(packs.values_list("pk", flat=True)), defaultdict(list)
    for batch in bulk.batches(set(TaskVersion.objects.filter(pack__in=own).values_list("task", flat=True))):
        for version in TaskVersion.objects.filter(task__in=batch).select_related("task").order_by("id"):
            versions[version.task.case_id].append(version)
    retire, records, changed_since = [], defaultdict(list), []
    for case_id, history in versions.items():
        before = next(
            (each for each in reversed(history) if each.pack_id < min(own) and each.pack_id not in void), None
        )
        brought = next(each for each in reversed(history) if each.pack_id in own)
        if history[-1].details != brought.details:
            changed_since.append(case_id)
        elif before is None or before.retired:
            retire.append(case_id)
        else:
            grades = Grades.KEEP if before.basis == history[-1].basis else Grades.REGRADE
            records[grades].append(TaskRecord(0, case_id, **before.details))
    if kept := _in_use(imported, retire):
        retire = sorted(set(retire) - set(kept))
        notes.append(f"Kept, since other grades or runs use them: {some(kept)}.")
    for grades in Grades:
        change_pack(project, records[grades], grades=grades, retire=retire, by=by)
    if changed_since:
        notes.append(f"Left as they are, since they have been edited: {some(changed_since)}.")
    counts = {"retired": len(retire), "put back": sum(map(len, records.values()))}
    return ", ".join(f"{count(number, 'task')} {what}" for what, number in counts.items() if number)
