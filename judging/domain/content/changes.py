"""What changed between the content that was graded and the content that now needs a grade."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby
from operator import itemgetter

from judging.domain.content.contents import section_texts, shown_fields
from judging.models import Document, Item, State
from judging.models.task import CONDITIONS
from workbench.accounts.models import Project

CONTEXT = 12  # Words shown on each side of a change.
MOST_COMPARED = 2000  # Comparing is quadratic, so a longer stretch is first compared by sentence.


@dataclass(frozen=True)
class Change:
    what: str
    pieces: list[tuple[str, str]]  # ("same" | "removed" | "added", text)


def changes_since_graded(project: Project, item: Item) -> list[Change]:
    graded = Item.objects.filter(task=item.task_id, destination=item.destination_id, state__gt=State.STALE)
    earlier = max(graded.exclude(pk=item.pk), key=lambda each: (each.basis == item.basis, each.pk), default=None)
    if earlier is None:
        return []
    before, after = (_texts(project, each.document, item.destination.anchor) for each in (earlier, item))
    if earlier.basis != item.basis and (version := item.task.versions.filter(basis=earlier.basis).last()):
        before |= {name: version.details[name] for name in CONDITIONS}
        after |= item.task.values(CONDITIONS)
    return _changes(before, after)


def changes_between(project: Project, before: Document, after: Document) -> list[Change]:
    return _changes(_texts(project, before, ""), _texts(project, after, ""))


def _changes(before: dict[str, str], after: dict[str, str]) -> list[Change]:
    pairs = {what: (before.get(what, ""), after.get(what, "")) for what in after | before}
    return [Change(what, word_changes(*pair)) for what, pair in pairs.items() if pair[0] != pair[1]]


def _texts(project: Project, document: Document | None, anchor: str) -> dict[str, str]:
    if not document:
        return {}
    fields = {f"field {name}": value for name, value in shown_fields(project, document).items()}
    return {"title": document.own_title, **fields, "text": section_texts(document, [anchor])[anchor]}


def word_changes(before: str, after: str) -> list[tuple[str, str]]:
    pieces = (piece for piece in _pieces(before.split(), after.split(), by_sentence=True) if piece[1])
    joined = ((kind, [word for _, words in run for word in words]) for kind, run in groupby(pieces, itemgetter(0)))
    return [(kind, _shortened(words, CONTEXT if kind == "same" else 150)) for kind, words in joined]


def _pieces(old: list[str], new: list[str], *, by_sentence: bool) -> Iterator[tuple[str, list[str]]]:
    start = _shared_start(old, new)
    end = _shared_start(old[start:][::-1], new[start:][::-1])
    removed, added = old[start : len(old) - end], new[start : len(new) - end]
    yield "same", old[:start]
    if max(len(removed), len(added)) <= MOST_COMPARED:
        for is_same, one, other in _stretches(removed, added):
            yield from [("same", one)] if is_same else [("removed", one), ("added", other)]
    elif by_sentence and max(map(len, sentences := [_sentences(removed), _sentences(added)])) <= 5 * MOST_COMPARED:
        for _, one, other in _stretches(*sentences):
            yield from _pieces(" ".join(one).split(), " ".join(other).split(), by_sentence=False)
    else:
        yield from [("removed", removed), ("added", added)]
    yield "same", old[len(old) - end :]


def _sentences(words: list[str]) -> list[str]:
    return re.split(r"(?<=[.!?:;]) ", " ".join(words))


def _stretches(old: list[str], new: list[str]) -> Iterator[tuple[bool, list[str], list[str]]]:
    for step, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
        yield step == "equal", old[old_from:old_to], new[new_from:new_to]


def _shared_start(old: list[str], new: list[str]) -> int:
    differing = (at for at, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(differing, min(len(old), len(new)))


def _shortened(words: list[str], keep: int) -> str:
    return " ".join([*words[:keep], "…", *words[-keep:]] if len(words) > 2 * keep + 1 else words)
