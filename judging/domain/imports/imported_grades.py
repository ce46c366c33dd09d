"""Taking in grades that were given elsewhere."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from judging.domain.content.destinations import Resolver
from judging.domain.exports import sheets
from judging.domain.imports.grade_values import read_grades
from judging.domain.locking import bump_revision, locked
from judging.domain.outcome import Outcome
from judging.domain.results import unmatched
from judging.domain.results.runs import find_snapshot
from judging.domain.reviewing import items
from judging.domain.reviewing.grading import LONGEST_REASON, says_the_same
from judging.domain.reviewing.ledger import Ledger, Pair
from judging.domain.reviewing.reviewers import IMPORTED, reviewers_named
from judging.domain.tasks.packs import change_pack
from judging.formats.records import Hit, JudgmentRecord, TaskRecord
from judging.models import Import, Item, Judgment, KnownAnswer, Reviewer, Ruling, Suggestion, Task
from workbench import bulk
from workbench.accounts import audit
from workbench.database import refresh_statistics
from workbench.errors import BadFile, Refused
from workbench.rows import plain
from workbench.wording import count, some

NO_REASON = "Imported with no reason given."


@dataclass(frozen=True, slots=True)
class Row:
    record: JudgmentRecord
    grade: int | None
    name: str


def import_grades(
    source: Import,
    records: list[JudgmentRecord],
    *,
    reviewer: str = "",
    model: str = "",
    final: bool = False,
    mapping: str | Sequence[str] = "",
    snapshot: str = "",
) -> Outcome:
    """Store the rows as judgments; as rulings if they are `final`; or as the suggestions of a `model`."""
    project, reviewer, model = source.project, " ".join(reviewer.split()), " ".join(model.split())
    suggested = bool(model) or any(record.model for record in records)
    if suggested and (nameless := next((record for record in records if not (model or record.model)), None)):
        raise BadFile("other rows are a model's suggestions and this one is not. Import them apart", nameless.line)
    if not final and any(record.is_ruling for record in records):
        final = True
        if plain_grade := next((record for record in records if record.grade and not record.is_ruling), None):
            raise BadFile("other rows are rulings and this one is not. Import them apart", plain_grade.line)
    if suggested and (final or reviewer):
        raise Refused("A model's grades are suggestions. They can be neither final nor a reviewer's.")
    if not re.fullmatch(r"[^\0]{0,200}", reviewer + model):
        raise Refused("The name of a reviewer or model has at most 200 characters.")
    with locked(project):
        notes: list[str] = []
        if outdated := sum(record.stale for record in records):
            notes.append(f"Left out {count(outdated, 'row')} marked stale, as graded on other content or conditions.")
            records = [record for record in records if not record.stale]
        records = sheets.placed(project, records, notes)
        grades = read_grades(records, mapping, project.rubric)
        tasks = _tasks(source, records, notes)
        resolver = Resolver(project, find_snapshot(project, snapshot or "latest"))
        given = [
            (task, Row(record, grade, model or record.model or record.reviewer or reviewer or IMPORTED))
            for task, record, grade in zip(tasks, records, grades, strict=True)
            if grade is not None or (not suggested and (record.risk or (record.unsure and not final)))
        ]
        by_task = _last_rows(resolver, given, notes, one_voice=final)
        names = {} if suggested else reviewers_named(project, (row.name for _, row in given))
        same_file = set(project.imports.filter(digest=source.digest).values_list("pk", flat=True))
        store = _Store(source, names, same_file)
        add: Callable[[Ledger, Item, Row], str] = store.suggest if suggested else store.rule if final else store.judge

        results: Counter[str] = Counter()
        for batch in bulk.batches(by_task, items.TASKS_AT_ONCE):
            pairs = {pair for task in batch for pair, _ in by_task[task]}
            of_batch = {task.pk: task for task in batch}
            chosen = items.add_items(project, resolver.snapshot, of_batch, pairs)
            ledger = Ledger(items.items_of(of_batch))
            found = {item.pair: item for item in ledger.items.values() if items.identity(item) in chosen}
            store.begin(batch if suggested else [])
            shown = {item.key: item for item in ledger.items.values()} if records[0].sheet_key else {}
            for (pair, _), row in (each for task in batch for each in by_task[task].items()):
                result = add(ledger, shown.get(row.record.sheet_key) or found[pair], row)
                results["unsure" if row.record.unsure and not final and result == "new" else result] += 1
            ledger.save()
            bulk.insert(store.suggestions)
        # A model's grade leaves an item as unjudged as a blank does.
        rows = zip(tasks, records, grades, strict=True)
        asked = [(task, record) for task, record, grade in rows if record.to_judge and (grade is None or suggested)]
        queued = _queue(source, resolver, asked)
        items.synchronise(project, dict.fromkeys([*by_task, *(task for task, _ in asked)]))
        if store.confirmed and len(same_file) == 1:
            source.made["confirmed"] = store.confirmed
        if final and (ruled := results.total() - results["known"]):
            audit.note(project, source.by, "ruling", f"Imported {count(ruled, 'ruling')} from {source.file_name}.")
        if changed := results.total() > results["known"]:
            bump_revision(project)
        if results["new"] >= bulk.ANALYZE_FROM:
            refresh_statistics(Item)

    noun = "model suggestion" if suggested else "ruling" if final else "judgment"
    stored = count(results["new"] + results["superseding"], noun)
    summary = f"The file adds {stored}, superseding {count(results['superseding'], 'earlier grade')}."
    if results["unsure"]:
        summary += f" Marked “can't tell”: {results['unsure']:,}."
    if results["known"]:
        summary += f" Already there: {results['known']:,}."
    if queued:
        summary += f" Put in the queue: {count(queued, 'result')}."
    if blank := len(records) - len(given):
        notes.append(f"Left unjudged: {count(blank, 'row')} with no grade.")
    return Outcome(summary, notes, changed=changed or bool(queued))


def _queue(source: Import, resolver: Resolver, rows: list[tuple[Task, JudgmentRecord]]) -> int:
    """Have these results judged though no pool holds them, and return how many had not been asked for before."""
    if not rows:
        return 0
    hits = [(task, Hit(row.doc, row.url, row.anchor), row.line) for task, row in rows if not task.retired]
    ids = resolver.destinations({hit: resolver.place(hit, line) for _, hit, line in hits})
    known = KnownAnswer.objects.filter(task__project=source.project).values_list("task", "destination")
    new = sorted({(task.pk, ids[hit]) for task, hit, _ in hits} - set(known))
    bulk.insert([KnownAnswer(task_id=task, destination_id=each, by=source.by or IMPORTED) for task, each in new])
    return len(new)


def _tasks(source: Import, records: list[JudgmentRecord], notes: list[str]) -> list[Task]:
    """The task of each record. Those that the project lacks are created from the file's query text."""

    def look_up() -> tuple[dict[str, Task], dict[str, list[Task]]]:
        by_id, by_query = {task.case_id: task for task in source.project.tasks.all()}, defaultdict(list)
        for task in by_id.values():
            for query in [] if task.retired else task.queries:
                by_query[query].append(task)
        return by_id, by_query

    by_id, by_query = look_up()
    new: dict[tuple[str, str], TaskRecord] = {}
    for record in records:
        if record.query and (record.case_id not in by_id if record.case_id else record.query not in by_query):
            key = (record.case_id, "") if record.case_id else ("", record.query)
            queries = new.setdefault(key, TaskRecord(record.line, record.case_id, [])).queries
            if record.query not in queries:
                queries.append(record.query)
    if new:
        known = {query.casefold() for query in by_query}
        added = change_pack(source.project, new.values(), by=source.by)
        notes.append(f"The file names tasks that were not in the pack. {added.summary}")
        if alike := [each.queries[0] for each in new.values() if each.queries[0].casefold() in known]:
            notes.append(f"Other tasks have these queries too, but for letter case or task ID: {some(alike)}.")
        by_id, by_query = look_up()

    tasks = []
    for record in records:
        if record.case_id and record.case_id not in by_id:
            cause = f"there is no task '{record.case_id}'. Import the pack or topics first, or add a 'query' column"
            raise BadFile(cause, record.line)
        sharing = [by_id[record.case_id]] if record.case_id else by_query[record.query]
        if len(sharing) > 1:
            names = some(task.case_id for task in sharing)
            raise BadFile(f"the query '{record.query}' belongs to the tasks {names}. Add a 'task' column", record.line)
        tasks.append(sharing[0])
    return tasks


def _last_rows(
    resolver: Resolver, given: list[tuple[Task, Row]], notes: list[str], *, one_voice: bool
) -> dict[Task, dict[tuple[Pair, str], Row]]:
    """Each reviewer's last row for each result."""
    hits = [Hit(row.record.doc, row.record.url, row.record.anchor) for _, row in given]
    places = {}
    for hit, (_, row) in zip(hits, given, strict=True):
        if row.record.risk and not row.record.reason:
            raise BadFile("a risk flag needs a reason. Add one in a 'reason' column", row.record.line)
        if len(row.record.reason or "") > LONGEST_REASON:
            raise BadFile(f"the reason has more than {LONGEST_REASON:,} characters", row.record.line)
        if hit not in places:
            places[hit] = resolver.place(hit, row.record.line)
    notes += unmatched.among_grades(resolver, places.values())
    ids = resolver.destinations(places)
    by_task: dict[Task, dict[tuple[Pair, str], Row]] = defaultdict(dict)
    repeats = 0
    for hit, (task, row) in zip(hits, given, strict=True):
        key = (task.pk, ids[hit]), row.record.sheet_key + ("" if one_voice else row.name.casefold())
        # A grade that a file gives once may come under each of its task's queries.
        if earlier := by_task[task].get(key):
            repeats += earlier.record.line is not row.record.line or earlier.record.query == row.record.query
        by_task[task][key] = row
    if repeats:
        notes.append(f"The file grades a result again in {count(repeats, 'row')}. The last row was kept each time.")
    return by_task


class _Store:
    """Adds one row, and says whether it was "new", "superseding" or "known"."""

    def __init__(self, source: Import, reviewers: dict[str, Reviewer], same_file: set[int]) -> None:
        self.source, self.reviewers, self.same_file = source, reviewers, same_file
        self.confirmed: list[tuple[str, int]] = []

    def begin(self, tasks: list[Task]) -> None:
        self.suggestions: list[Suggestion] = []
        earlier = Suggestion.objects.filter(item__task__in=tasks).order_by("id")
        rows = earlier.values_list("item", "model", "grade", "pk")
        self.suggested = {(item, model): (grade, pk) for item, model, grade, pk in rows}
        replayed = earlier.filter(source__in=self.same_file)
        self.suggested_before = set(replayed.values_list("item__task", "item__destination", "model"))

    def judge(self, ledger: Ledger, item: Item, row: Row) -> str:
        reviewer, record = self.reviewers[row.name], row.record
        judgment = plain(Judgment)(reviewer_id=reviewer.pk, source_id=self.source.pk, grade=row.grade)
        judgment.reviewer, judgment.risk, judgment.reason = reviewer, bool(record.risk), record.reason or ""
        if record.unsure:
            judgment.unsure, judgment.reason = True, record.reason or NO_REASON
        if earlier := ledger.current(item, reviewer.pk):
            same_answer = (row.grade, record.unsure) == (earlier.grade, earlier.unsure)
            # A file that cannot speak of flags or reasons takes none back.
            if record.risk is None and any(flag is earlier for flag in ledger.flags(item)):
                judgment.risk, judgment.reason = True, earlier.full_reason
            elif record.reason is None and same_answer and record.risk in (None, earlier.risk):
                return self._confirm("judgment", earlier)
            if row.grade is None and not record.unsure:
                judgment.grade, judgment.unsure = earlier.grade, earlier.unsure
            if says_the_same(judgment, earlier):
                return self._confirm("judgment", earlier)
        mine = [each for each in ledger.judgments.get(item.pair, ()) if each.reviewer_id == reviewer.pk]
        if self._is_replay(item, mine, earlier):
            return "known"
        return "superseding" if ledger.add_judgment(item, judgment) else "new"

    def rule(self, ledger: Ledger, item: Item, row: Row) -> str:
        rulings = ledger.rulings.get(item.pair, [])
        earlier = next((each for each in reversed(rulings) if each.item_id == item.pk and each.grade is not None), None)
        same_grade = row.grade is None or (earlier is not None and earlier.grade == row.grade)
        if (same_grade and (not row.record.risk or ledger.flags(item))) or self._is_replay(item, rulings, earlier):
            return self._confirm("ruling", earlier) if earlier and earlier.grade == row.grade else "known"
        reason = row.record.reason or f"Imported as final from {self.source.file_name}."
        ruling = Ruling(editor=self.reviewers[row.name], source=self.source, grade=row.grade, reason=reason)
        ruling.risk = row.record.risk or None
        ledger.add_ruling(item, ruling)
        return "superseding" if earlier else "new"

    def suggest(self, ledger: Ledger, item: Item, row: Row) -> str:
        earlier, pk = self.suggested.get((item.pk, row.name), (None, 0))
        if pk and earlier == row.grade:
            self.confirmed.append(("suggestion", pk))
        on_other_content = earlier is None and (*item.pair, row.name) in self.suggested_before
        if row.grade is None or earlier == row.grade or on_other_content:
            return "known"
        reason = row.record.reason or ""
        self.suggestions.append(
            plain(Suggestion)(item_id=item.pk, model=row.name, grade=row.grade, reason=reason, source_id=self.source.pk)
        )
        return "new" if earlier is None else "superseding"

    def _confirm(self, kind: str, earlier: Judgment | Ruling) -> str:
        """This file says it too, so it outlives a withdrawal of the file that said it first."""
        if earlier.source_id and earlier.source_id not in self.same_file:
            self.confirmed.append((kind, earlier.pk))
        return "known"

    def _is_replay(self, item: Item, said: list[Judgment] | list[Ruling], current: Judgment | Ruling | None) -> bool:
        """A file that went in before neither grades content that has since changed, nor undoes a correction by hand."""
        graded = {each.item_id for each in said if each.source_id in self.same_file}
        return bool(graded) and (item.pk not in graded or (current is not None and current.source_id is None))
