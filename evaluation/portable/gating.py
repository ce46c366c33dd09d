"""Gating a run against a fixture, as the server would after importing and comparing it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from evaluation.portable.fixture import Fixture
from evaluation.portable.stored import ITEM, STATES, Key, StoredRun, requests_of
from evaluation.reporting.report import Report, report_on
from evaluation.scoring.arrays import State
from judging.domain.content.places import Locator, Place, note_lacking
from judging.domain.content.replies import Replies, choose, request_of
from judging.domain.content.texts import Text, digests, texts_of
from judging.formats import readers
from judging.formats.records import ListRecord
from judging.formats.source import Source
from judging.formats.tables import write_csv
from workbench.errors import BadFile, naming
from workbench.wording import count, some


class ToJudge(NamedTuple):
    """A row of the file that `import judgments` takes back."""

    task: str
    query: str
    acceptance: str
    reader: str
    doc: str
    url: str
    anchor: str
    grade: str = ""
    reason: str = ""
    to_judge: bool = True


@dataclass(frozen=True)
class Gated:
    report: Report
    unjudged: list[ToJudge]  # In order of task and document, which tells nothing of any rank.

    def unjudged_csv(self) -> Iterator[str]:
        return write_csv(ToJudge._fields, self.unjudged)


@contextmanager
def source_at(path: Path) -> Iterator[Source]:
    with naming(str(path)), path.open("rb") as stream:
        yield Source.read(str(path), stream)


class Gate:
    """One use of a fixture: optionally `check_corpus`, then `judge`."""

    def __init__(self, folder: Path) -> None:
        self.fixture = Fixture.read(folder)
        self.stored, about = self.fixture.stored, self.fixture.about
        self.snapshot: str | None = about["snapshot"] and about["snapshot"].get("name", "")
        self.notes: list[str] = []

    @property
    def held(self) -> set[str]:
        return {row["doc"] for row in self.fixture.documents if row["held"]}

    def check_corpus(self, path: Path) -> None:
        """Take this corpus in place of the snapshot. A grade whose content differs in it is stale."""
        with source_at(path) as source:
            texts = {text.doc: text for text in texts_of(readers.read_corpus(source))}
            graded = {doc for _, doc, _ in self.stored.items} | self.held
            if graded and graded.isdisjoint(texts):
                raise BadFile(f"none of its documents ({some(texts, 3)}) is in the fixture ({some(sorted(graded), 3)})")
        stale = self._let_go_stale(texts)
        self.fixture.documents = [row | {"held": False} for row in self.fixture.documents]
        self.fixture.documents += ({"doc": doc, "address": each.address, "held": True} for doc, each in texts.items())
        self.snapshot = path.name
        if stale:
            self.notes.append(
                f"Changed or removed in {path.name} since it was graded: {count(len(stale), 'item')}, in "
                f"{some(sorted({doc for _, doc, _ in stale}))}. The baseline's lists are from before the change."
            )

    def _let_go_stale(self, texts: dict[str, Text]) -> list[Key]:
        anchors, stale = defaultdict(set), []
        for _, doc, anchor in self.stored.items:
            anchors[doc].add(anchor)
        today = {doc: digests(self.fixture, texts[doc], each) for doc, each in anchors.items() if doc in texts}
        for key, row in self.stored.items.items():
            row["held"] = row["doc"] in texts
            # A grade given before any snapshot has no digest, and binds to the first content that it meets.
            content = today[row["doc"]][row["anchor"]] if row["held"] else None
            if row["content"] in ("", content) or (row["gone"] and not row["held"]):
                continue
            row["gone"] = not row["held"]
            if row["grade"] is not None:
                stale.append(key)
                self.stored.former += [dict(row)] if row["grade"] else []
                row |= {"state": "stale", "grade": None, "highest": None}
        return stale

    def judge_file(self, path: Path, *, format: str = "", missing_is_empty: bool = False) -> Gated:
        with source_at(path) as source:
            records = readers.read_run(source, format)
            self.notes += source.notes
            run, places = self._match(records, path.name, missing_is_empty)
        return self._judge(run, places)

    def judge(self, records: list[ListRecord], name: str) -> Gated:
        return self._judge(*self._match(records, name, missing_is_empty=False))

    def _match(self, records: list[ListRecord], name: str, missing_is_empty: bool) -> tuple[StoredRun, list[Place]]:
        tasks, about, documents = self.stored.tasks, self.fixture.about, self.fixture.documents
        replies = Replies(dict(enumerate(tasks)), records)
        if unknown := len(replies.unknown_tasks) + len(replies.unknown_queries):  # Unnamed: they may be the holdout's.
            self.notes.append(f"Left out {count(unknown, 'list')} for queries that the fixture does not have.")
        if missing_is_empty:
            replies.take_missing_as_empty()

        def addresses(held: bool) -> list[tuple[str, str]]:
            return [(row["address"], row["doc"]) for row in documents if row["held"] == held]

        keep_anchors = not about["ignore_anchors"]
        locator = Locator(
            lambda: addresses(True), lambda: addresses(False), about["equivalent_urls"], keep_anchors=keep_anchors
        )
        places = locator.places(reply.record for reply in replies.found.values())
        if self.snapshot is not None:
            lacking = {place.doc for place in places.values()} - self.held
            self.notes += note_lacking(
                self.snapshot, places.values(), lacking, lambda urls: [each[not urls] for each in addresses(True)[:3]]
            )
        chosen = choose(
            ((task, request, reply.record) for (task, request), reply in reversed(replies.found.items())),
            ((at, request_of(query, task.reader)) for at, task in enumerate(tasks) for query in task.queries),
        )
        lists = zip(requests_of(tasks), chosen, strict=True)
        results = {request: [places[hit][:2] for hit in record.hits] for request, record in lists if record}
        return StoredRun(name, {}, results), list(places.values())

    def _judge(self, run: StoredRun, places: list[Place]) -> Gated:
        stored, rules, held = self.stored, self.fixture.rules, self.held
        stored.runs.append(run)
        pooled = sorted({key for each in stored.runs for key in stored.window(each, rules.window)})
        for task, doc, anchor in pooled:
            new = ITEM.row(
                task=task, doc=doc, anchor=anchor, state="unjudged", held=self.snapshot is None or doc in held
            )
            stored.items.setdefault((task, doc, anchor), new)
        report = report_on(stored.inputs(), rules)
        report["holdout"] |= {"sealed": self.fixture.about["holdout_tasks"], "checked": False}
        report |= {"basis": self._basis(), "notes": [self._holdout_note(), *self.notes]}
        if self.snapshot is None:
            report["notes"].append("Content was not frozen, so pages may have changed since grading.")
        waiting = [key for key in pooled if STATES[stored.items[key]["state"]] < State.DISPUTED]
        return Gated(report, self._rows_to_judge(waiting, places))

    def _holdout_note(self) -> str:
        if sealed := self.fixture.about["holdout_tasks"]:
            return f"The holdout was not checked: a fixture leaves out its {count(sealed, 'task')}."
        return "The holdout was not checked. The project had no holdout tasks when the fixture was exported."

    def _basis(self) -> dict[str, Any]:
        about, grades = self.fixture.about, self.fixture.grades_digest
        content = f"snapshot '{about['snapshot'].get('name')}'" if about["snapshot"] else "no snapshot"
        sentence = f"Fixture with grades {grades[:12]}, pack {about['pack']}, policy {about['policy']}, {content}."
        basis = {key: about[key] for key in ("project", "pack", "policy", "snapshot")}
        return basis | {"grades": grades, "sentence": sentence}

    def _rows_to_judge(self, keys: list[Key], places: list[Place]) -> list[ToJudge]:
        tasks, rows = {task.case_id: task for task in self.stored.tasks}, []
        urls = {row["doc"]: row["address"] for row in self.fixture.documents}
        urls = {place.doc: place.url for place in places} | {doc: url for doc, url in urls.items() if url}
        nameless = {place.doc for place in places if place.by_address}
        for case_id, doc, anchor in keys:
            task = tasks[case_id]
            reader = "; ".join(f"{name}: {value}" for name, value in task.reader.items())
            # A section's own address ends in an anchor, which an import would take for the result's.
            url = doc if doc in nameless else "" if "#" in urls.get(doc, "") else urls.get(doc, "")
            place = "" if doc in nameless else doc, url, anchor
            rows.append(ToJudge(case_id, task.queries[0], task.acceptance, reader, *place))
        return rows
