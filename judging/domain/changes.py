"""What changed between the content that was graded and the content that now needs a grade."""

from dataclasses import dataclass
from difflib import SequenceMatcher

from judging.domain.contents import section_texts, shown_fields
from judging.models import Item, State
from judging.models.task import CONDITIONS
from workbench.accounts.models import Project

CONTEXT = 12  # Words shown on each side of a change.
MOST_COMPARED = 2000  # Comparing is quadratic, so a longer rewritten stretch is shown as replaced whole.


@dataclass(frozen=True)
class Change:
    what: str
    pieces: list[tuple[str, str]]  # ("same" | "removed" | "added", text)


def changes_since_graded(project: Project, item: Item) -> list[Change]:
    graded = Item.objects.filter(task=item.task_id, destination=item.destination_id, state__gt=State.STALE)
    earlier = max(graded.exclude(pk=item.pk), key=lambda each: (each.basis == item.basis, each.pk), default=None)
    if earlier is None:
        return []
    before, after = _texts(project, earlier, item.destination.anchor), _texts(project, item, item.destination.anchor)
    if earlier.basis != item.basis and (version := item.task.versions.filter(basis=earlier.basis).last()):
        before |= {name: version.details[name] for name in CONDITIONS}
        after |= item.task.values(CONDITIONS)
    pairs = {what: (before.get(what, ""), after.get(what, "")) for what in after | before}
    return [Change(what, word_changes(*pair)) for what, pair in pairs.items() if pair[0] != pair[1]]


def _texts(project: Project, item: Item, anchor: str) -> dict[str, str]:
    if not (document := item.document):
        return {}
    fields = {f"field {name}": value for name, value in shown_fields(project, document).items()}
    return {"title": document.own_title, **fields, "text": section_texts(document, [anchor])[anchor]}


def word_changes(before: str, after: str) -> list[tuple[str, str]]:
    old, new = before.split(), after.split()
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    removed, added = old[start : len(old) - end], new[start : len(new) - end]
    steps = [("replace", 0, len(removed), 0, len(added))]
    if max(len(removed), len(added)) <= MOST_COMPARED:
        steps = list(SequenceMatcher(None, removed, added).get_opcodes())
    pieces = [("same", old[:start])]
    for step, old_from, old_to, new_from, new_to in steps:
        if step == "equal":
            pieces.append(("same", removed[old_from:old_to]))
        else:
            pieces += [("removed", removed[old_from:old_to]), ("added", added[new_from:new_to])]
    pieces.append(("same", old[len(old) - end :]))
    return [(kind, _shortened(words, CONTEXT if kind == "same" else 150)) for kind, words in pieces if words]


def _shared_start(old: list[str], new: list[str]) -> int:
    differing = (at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(differing, min(len(old), len(new)))


def _shortened(words: list[str], keep: int) -> str:
    return " ".join([*words[:keep], "…", *words[-keep:]] if len(words) > 2 * keep + 1 else words)
