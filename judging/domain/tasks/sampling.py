"""Adding a draft, or one logged query, to the pack with a record of how each group was drawn."""

from dataclasses import dataclass

from judging.domain.dry_runs import perform
from judging.domain.locking import locked
from judging.domain.outcome import Outcome
from judging.domain.tasks import holdouts
from judging.domain.tasks.drafting import Draft, Drafter, Group, Order
from judging.domain.tasks.logged_queries import (
    all_searches,
    log_names,
    owners,
    spellings_of,
    volume_of,
)
from judging.domain.tasks.packs import change_pack, current_tasks, pack_number
from judging.formats.records import TaskRecord, clean_query, fold_query
from judging.models import LoggedQuery, Sample, Task
from workbench.accounts.models import Project

Kind = Sample.Kind
CHANGED = (
    "Nothing is added yet, because the draft changed: a merge made room for another query or moved the holdout, or "
    "the sizes, the pack or the logs are not as they were. Look it over and add it again."
)
NEEDS_RUNS = "The runs so far have no lists for the new queries, so capture or import new ones."


@dataclass(frozen=True)
class Sampled:
    drafter: Drafter
    draft: Draft
    outcome: Outcome


def sample_log(project: Project, order: Order, *, by: str = "", dry: bool = False, seen: str | None = None) -> Sampled:
    """With `seen`, the draft is added only if that is its fingerprint."""
    # A large log takes seconds to read, and nobody who grades should wait for that.
    number = pack_number(project)
    draft = (drafter := Drafter(project, order)).draft()
    with locked(project):
        if pack_number(project) != number:
            draft = (drafter := Drafter(project, order)).draft()
        if seen not in (None, draft.fingerprint):
            return Sampled(drafter, draft, Outcome(CHANGED, changed=False))
        return Sampled(drafter, draft, perform(lambda: _add(project, draft, order.seed, by), dry=dry))


def _add(project: Project, draft: Draft, seed: int, by: str) -> Outcome:
    """Make one pack of it. The project must be locked, and its pack the one that the draft was made on."""
    if not (draft.tasks or draft.sealed):
        return Outcome("There is nothing to add. Nothing changed.", draft.notes, changed=False)
    old = [task for task in draft.sealed if task.pk]
    details = ("queries", "acceptance", "groups", "critical", "holdout", "volume")
    new = [TaskRecord(0, "", **task.values(details)) for task in draft.tasks]
    outcome = change_pack(project, [*map(holdouts.sealing, old), *new], by=by)
    pack, stored = project.packs.latest("number"), owners(current_tasks(project))
    for task in draft.tasks:
        twin = stored[fold_query(task.queries[0])]
        task.pk, task.case_id = twin.pk, twin.case_id
    for group in draft.groups:
        group.sample.pack, group.sample.by = pack, by
        group.sample.save()
        group.sample.tasks.set([task.pk for task in group.tasks])
    if draft.sealed:
        holdouts.record_holdout(project, draft.sealed, draft.sealed_from, seed, by)
    parts = [f"{len(group.tasks):,} {group.sample.kind}" for group in draft.groups]
    parts += [f"{len(draft.sealed):,} sealed as holdout"] * bool(draft.sealed)
    summary = f"{outcome.summary.removesuffix('.')} ({', '.join(parts)})."
    return Outcome(summary, [*draft.notes, *outcome.notes, *[NEEDS_RUNS] * bool(new and project.runs.exists())])


def pick(logged: LoggedQuery, *, by: str) -> tuple[Task, Outcome]:
    """Make a task of one logged query, or find the task that has it."""
    project, folded = logged.project, logged.folded
    with locked(project):
        if task := owners(project.tasks.all()).get(folded):
            return task, Outcome(f"The task '{task.case_id}' already has this query.", changed=False)
        volume = volume_of([logged.text], spellings_of(project, [folded]))
        task = Task(project=project, queries=[clean_query(logged.text)], groups=[Kind.PICKED.value], volume=volume)
        sample = Sample(
            project=project,
            kind=Kind.PICKED,
            drawn=1,
            logs=log_names(project),
            traffic=all_searches(project),
            searches=volume,
        )
        return task, _add(project, Draft([Group(sample, [task])]), holdouts.SEED, by)
