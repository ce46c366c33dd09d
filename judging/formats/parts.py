"""All that one file from another tool holds: it may have tasks, documents, grades and ranked lists at once."""

from dataclasses import dataclass, field
from typing import Any

from judging.formats import limits
from judging.formats.cells import plain_text
from judging.formats.columns import CORPUS, listing
from judging.formats.records import DocumentRecord, Hit, JudgmentRecord, ListRecord, TaskRecord
from workbench.errors import BadFile


class SeveralRuns(BadFile):
    """The file holds the runs in `names`, and one must be picked."""

    def __init__(self, names: list[str]) -> None:
        super().__init__(
            f"it holds {len(names):,} sets of results: {listing(names)}. "
            "Give the run one of these names, or choose one with --pick NAME."
        )
        self.names = names


@dataclass
class Parts:
    """`anchors_joined` says that the format has no place for an anchor, so an ID may stand for `doc#anchor`."""

    tasks: dict[tuple[str, str], TaskRecord] = field(default_factory=dict)
    documents: dict[str, DocumentRecord] = field(default_factory=dict)
    grades: list[JudgmentRecord] = field(default_factory=list)
    runs: dict[str, list[ListRecord]] = field(default_factory=dict)
    anchors_joined: bool = True

    def task(self, line: int, query: str, acceptance: str = "", case_id: str = "") -> TaskRecord:
        """The task with this ID or else this query, added if it is new. Its first acceptance condition stands."""
        key = (case_id, "") if case_id else ("", query)
        task = self.tasks.setdefault(key, TaskRecord(line, case_id, []))
        if query not in task.queries:
            task.queries.append(query)
        task.acceptance = task.acceptance or acceptance or None
        return task

    def grade(self, line: int, task: TaskRecord, doc: str, grade: str, **details: Any) -> None:
        """It goes under each of the task's queries, since the pack may have them as separate tasks."""
        for query in task.queries[:1] if task.case_id else task.queries:
            self.grades.append(JudgmentRecord(line, task.case_id, query, doc, grade=grade, **details))

    def document(self, line: int, doc: str, values: dict[str, Any]) -> Hit:
        """Keep a document's fields, if it has any, and return it as a result."""
        fields = {plain_text(name, line): str(text) for name in values if (text := plain_text(values[name], line))}
        for text in fields.values():
            limits.check_length("value", text, line)
        titles = [name for name in fields if CORPUS.column(name) == "title"]
        titles += [name for name in fields if name.casefold().endswith(("title", "name"))]
        title = fields.pop(titles[0]) if titles else ""
        url = fields.pop(next((name for name in fields if CORPUS.column(name) == "url"), ""), "")
        limits.check_length("url", url, line)
        if title or url or fields:
            self.documents.setdefault(doc, DocumentRecord(line, doc, url, title, fields=fields))
        return Hit(doc, title=title)

    def run(self, pick: str = "", name: str = "") -> list[ListRecord]:
        """The lists that were picked, or else the only ones, or else those with the name that the run is to have."""
        if pick and pick not in self.runs:
            raise BadFile(f"it holds no results named “{pick}”. Leave out --pick, or choose from {listing(self.runs)}.")
        if not pick and len(self.runs) > 1 and name not in self.runs:
            raise SeveralRuns(list(self.runs))
        return self.runs[pick or name] if len(self.runs) > 1 else next(iter(self.runs.values()), [])

    @property
    def kinds(self) -> list[str]:
        """What it can be imported as, likeliest first."""
        graded = any(record.grade or record.unsure for record in self.grades)
        held = {"run": self.runs, "judgments": graded, "pack": self.tasks, "corpus": self.documents}
        return [kind for kind, part in held.items() if part]
