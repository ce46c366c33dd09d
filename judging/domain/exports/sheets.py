"""A blind judging sheet, for someone with no account: sending it out, and placing its rows when it comes back."""

import random
from collections.abc import Iterator
from dataclasses import replace

from judging.domain.content.texts import section_texts, shown_fields
from judging.domain.reviewing.cards import live_url, title_of
from judging.domain.reviewing.queue import WANTED, open_to
from judging.formats.records import JudgmentRecord
from judging.formats.sheets import KEY_PREFIX, TO_FILL
from judging.models import Content, Item
from workbench import bulk
from workbench.accounts.models import Project
from workbench.errors import BadFile
from workbench.rows import Among
from workbench.wording import count

LONGEST_TEXT = 15_000  # A spreadsheet's cell holds about twice as many characters.
CUT = " […] The rest is left out: follow the link."


def sheet_rows(project: Project, reviewer: str = "", limit: int | None = None) -> Iterator[tuple]:
    """The items that want a review, a task at a time in random order. A named `reviewer` gets none that they know."""
    known = project.reviewers.filter(folded_name=reviewer.casefold()).first()
    items = open_to(known) if known else project.items.filter(WANTED)
    keys: dict[int, list[str]] = {}
    for task_id, key in items.values_list("task", "key"):
        keys.setdefault(task_id, []).append(key)
    order = [key for each in random.sample([*keys.values()], len(keys)) for key in random.sample(each, len(each))]
    levels = [f"{grade} = {': '.join(filter(None, level.values()))}" for grade, level in enumerate(project.rubric)]
    rubric = "\n".join(reversed(levels))
    for batch in bulk.batches(order[:limit], 200):
        found = project.items.filter(key__in=batch).select_related("task", "destination", "document")
        by_key = {item.key: item for item in found}
        for item in map(by_key.__getitem__, batch):
            task, destination, document = item.task, item.destination, item.document
            yield (
                "\n".join(task.queries),
                task.acceptance,
                "\n".join(f"{name}: {value}" for name, value in task.reader.items()),
                title_of(destination, document),
                _text(project, item),
                live_url(project, destination, document),
                rubric,
                *(reviewer if column == "reviewer" else None for column in TO_FILL),
                task.case_id,
                destination.doc,
                destination.anchor,
                KEY_PREFIX + item.key,
            )


def _text(project: Project, item: Item) -> str:
    if not (document := item.document):
        return "This page has been removed." if item.digest == Content.GONE else ""
    anchor = item.destination.anchor
    fields = (f"{name}: {value}" for name, value in shown_fields(project, document).items())
    text = "\n".join([*fields, section_texts(document, [anchor])[anchor]]).strip()
    return text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + CUT


def placed(project: Project, records: list[JudgmentRecord], notes: list[str]) -> list[JudgmentRecord]:
    """Name each row's task and result by its key alone, since a spreadsheet may have rewritten the other cells."""
    if not any(record.sheet_key for record in records):
        return records
    keys = [record.sheet_key.casefold().removeprefix(KEY_PREFIX) for record in records]
    items: dict[str, Item] = {}
    for batch in bulk.batches(set(keys)):
        found = project.items.filter(Among("key", batch)).select_related("task", "destination")
        items.update((item.key, item) for item in found)
    rows, outdated = [], 0
    for key, record in zip(keys, records, strict=True):
        if item := items.get(key):
            task, doc, anchor = item.task.case_id, item.destination.doc, item.destination.anchor
            rows.append(replace(record, case_id=task, query="", doc=doc, url="", anchor=anchor, sheet_key=key))
            outdated += bool(record.grade) and not item.current
        elif record.grade or record.risk or record.unsure:
            raise BadFile(
                f"this project has no item with the sheet_key '{record.sheet_key[:40]}'. "
                "Check that the sheet came from this project, or remove the row",
                record.line,
            )
    if outdated:
        notes.append(
            f"The content or conditions have changed for {count(outdated, 'graded row')}. "
            "Each grade stays with what the sheet showed, and does not count for what is there now."
        )
    return rows
