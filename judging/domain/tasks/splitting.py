"""Splitting a task whose reviewers had different readers in mind."""

from collections.abc import Mapping

from django.db.models import Exists, OuterRef

from judging.domain.locking import locked
from judging.domain.reviewing import items
from judging.domain.reviewing.disputes import add_rulings
from judging.domain.reviewing.ledger import Ledger
from judging.domain.reviewing.snippets import collect_snippets
from judging.domain.tasks.packs import change_pack
from judging.formats.records import TaskRecord
from judging.models import Item, KnownAnswer, Reviewer, Ruling, Snippet, State, Task
from judging.models.task import CONDITIONS
from workbench.errors import Refused


def split_task(editor: Reviewer, seen: Mapping[str, int], *, parts: list[TaskRecord], heir: int, reason: str) -> None:
    """Retire the item's task in favour of `parts`, of which `heir` keeps the undisputed grades.

    The disputed items stay with the retired task, with all that was said of them, and each part judges them anew.
    """
    project = editor.project
    if len(parts) < 2 or not 0 <= heir < len(parts):
        raise Refused("Describe at least two tasks, and choose the one that keeps the undisputed grades.")
    if len({tuple(getattr(part, name) or "" for name in CONDITIONS) for part in parts}) < len(parts):
        raise Refused("The new tasks have the same conditions. Say how their readers differ.")
    with locked(project):
        names = [part.case_id for part in parts]
        if not all(names) or len(set(names)) < len(names) or project.tasks.filter(case_id__in=names).exists():
            raise Refused("Each new task needs an ID that no task has had.")
        explained = reason.strip() and f"{reason.strip()}\nNew tasks: {', '.join(names)}."
        [item] = add_rulings(editor, seen, explained, kind=Ruling.Kind.SPLIT)
        old = item.task
        for part in parts:
            part.groups, part.critical, part.holdout = old.groups, old.critical, old.holdout
            part.volume = old.volume / len(parts)
        change_pack(project, parts, retire=[old.case_id], by=editor.name)
        old.refresh_from_db()
        new = [project.tasks.get(case_id=name) for name in names]
        _hand_over(old, new[heir], item)
        for task in new:
            for answer in old.known_answers.all():
                KnownAnswer.objects.create(task=task, destination_id=answer.destination_id, by=answer.by)
        items.synchronise(project, [old, *new])
        for pool in project.pools.filter(is_open=True):
            collect_snippets(project, pool.runs.all(), pool.depth, new)
        _carry_flags(editor, old, new)


def _hand_over(old: Task, heir: Task, cause: Item) -> None:
    disputed = old.items.filter(destination=OuterRef("destination"), basis=old.basis, state=State.DISPUTED)
    undisputed = old.items.filter(~Exists(disputed)).exclude(destination=cause.destination_id)
    moving = list(undisputed.values_list("pk", flat=True))
    # The heir's own items were made a moment ago, so nothing has been said of them.
    heir.items.filter(destination__in=undisputed.values("destination")).delete()
    Snippet.objects.filter(task=old).update(task=heir)
    Item.objects.filter(pk__in=moving).update(task=heir)
    heir.items.filter(basis=old.basis).update(basis=heir.basis)


def _carry_flags(editor: Reviewer, old: Task, new: list[Task]) -> None:
    """A flag on a disputed item may be meant for either reader, so it stands for both until an editor clears it."""
    before = Ledger(old.items.all())
    reasons = {
        item.destination_id: " ".join(flag.full_reason for flag in before.flags(item))
        for item in before.items.values()
        if item.flagged
    }
    after = Ledger(Item.objects.filter(task__in=new, destination__in=reasons))
    for item in after.items.values():
        reason = f"Flagged on '{old.case_id}' before it was split. {reasons[item.destination_id]}"
        after.add_ruling(item, Ruling(editor=editor, risk=True, reason=reason.strip()))
    after.save()
