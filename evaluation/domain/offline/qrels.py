"""A file of grades and run files as arrays, with no database."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from evaluation.scoring.arrays import NO_GRADE, NO_ITEM, Bools, Ints, Items, Lists, State, Tasks, items_at, spread
from judging.formats import trec
from judging.formats.records import Hit, JudgmentRecord
from judging.formats.source import Source
from workbench.errors import BadFile, naming

MAX_GRADE = 1000  # 2^grade must stay a float
TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".ndjson", ".zip"}


class _OftenAscii(Source):
    @cached_property
    def utf8(self) -> bytes:
        """Plain ASCII is spared the search for its encoding, which takes about as long as parsing it."""
        data = self.data
        plain = data.isascii() and data[:1].isalnum() and b"\0" not in data and b"\r" not in data
        return data if plain else self.text.encode()


@contextmanager
def opened(path: str | Path, note: Callable[[str], None]) -> Iterator[Source]:
    """Open a file, and put its name on whatever reading it raises or notes."""
    try:
        with naming(str(path)), Path(path).open("rb") as stream:
            yield (source := _OftenAscii.read(str(path), stream))
    except OSError as error:
        raise BadFile(error.strerror or str(error), name=str(path)) from None
    for text in source.notes:
        note(f"{path}: {text}")


class Grades:
    """A file of grades as arrays, with each query as a task of its own."""

    def __init__(self, source: Source) -> None:
        self.id_of_text: dict[str, str] = {}
        rows = _whole_grades(self._rows(source))
        self.queries = rows["query"].unique(maintain_order=True)
        graded = rows.drop_nulls("grade").with_columns(task=self._task_of())
        if graded.is_empty():
            raise BadFile("this file holds no grades")
        docs = graded["doc"].unique()
        self.graded_docs, self.ungraded = pl.Enum(docs), len(docs)
        graded = graded.with_columns(number=self._number(graded["doc"]))
        last = graded.filter((pl.col("task").cast(pl.Int64) * 2**32 + pl.col("number")).is_last_distinct())
        if repeated := len(graded) - len(last):
            source.notes.append(f"Rows that repeat a query and document: {repeated:,}. The last grade counts.")
        self.documents = last["number"].to_numpy()
        written, size, count = last["grade"].to_numpy(), len(last), len(self.queries)
        # A negative grade is a 0 kept out of the ideal: judged, but unknown to bpref, as in trec_eval.
        grade, state = np.maximum(written, 0), np.full(size, State.SETTLED)
        top = max(int(grade.max()), 1)
        self.items = Items(top, last["task"].to_numpy(), grade, grade, grade, state, np.zeros(size, bool), written >= 0)
        self.tasks = Tasks(np.arange(count), np.zeros(count, bool), np.ones(count))

    def lists(self, source: Source, depth: int | None) -> Lists:
        """A run's lists for the graded queries, cut to `depth`."""
        results, count = self._results(source), len(self.queries)
        blocks = results["query"].rle().struct.unnest().select("len", query="value").with_columns(task=self._task_of())
        if strangers := blocks["task"].null_count():
            source.notes.append(f"Queries with no grades, which are left out: {strangers:,}.")
        if absent := count - blocks["task"].count():
            source.notes.append(f"Graded queries with no list, which score 0: {absent:,} of {count:,}.")
        block, place = spread(blocks["len"].to_numpy().astype(np.int64))
        task = blocks["task"].fill_null(-1).to_numpy()[block]
        kept = (task >= 0) & results["doc"].is_not_null().to_numpy() & (place < (depth or len(place)))
        # 0 stands for no result, and the last number for any document that no query has a grade for.
        numbered = np.zeros((count, int(place[kept].max(initial=0)) + 1), np.int32)
        numbered[task[kept], place[kept]] = self._number(results["doc"].filter(kept))
        item = items_at(self.items.task, self.documents, self.tasks.of_query, numbered)
        return Lists(item, _repeats(item), np.zeros(count, bool))

    def of_same_items(self, other: "Grades") -> Ints:
        """The other file's grade for each of this one's items, or NO_GRADE."""
        theirs = dict(zip(other._names(), other.items.grade.tolist(), strict=True))
        return np.array([theirs.get(name, NO_GRADE) for name in self._names()], int)

    def _names(self) -> Iterator[tuple[str, str]]:
        return zip(self.queries[self.items.task], self.graded_docs.categories[self.documents - 1], strict=True)

    def _number(self, docs: pl.Series) -> Ints:
        codes = docs.cast(self.graded_docs, strict=False).to_physical().cast(pl.Int32)
        return codes.fill_null(self.ungraded).to_numpy() + 1

    def _task_of(self) -> pl.Expr:
        numbers = pl.int_range(len(self.queries), dtype=pl.Int32, eager=True)
        return pl.col("query").replace_strict(self.queries, numbers, default=None, return_dtype=pl.Int32)

    def _rows(self, source: Source) -> pl.DataFrame:
        if trec.looks_like_qrels(source) or not _may_be_table(source):
            return trec.qrels_table(source)
        from judging.formats.readers import read_judgments

        records = read_judgments(source)
        self.id_of_text = {row.query: row.case_id for row in records if row.query and row.case_id}
        rows = ((row.line, self._key(row.case_id, row.query), _destination(row), row.grade or None) for row in records)
        return _frame(rows, line=pl.Int64, query=pl.String, doc=pl.String, grade=pl.String)

    def _results(self, source: Source) -> pl.DataFrame:
        """Each list's rows together and in order. A list with no results is one row with no `doc`."""
        if trec.looks_like_run(source) or not _may_be_table(source):
            return trec.run_table(source)
        from judging.formats.readers import read_run

        lists: dict[str, list[str | None]] = {}
        for record in read_run(source):
            key = self._key(record.case_id, record.query)
            if key in lists:
                raise BadFile(f"{key!r} has several lists; import the files into a project to score those", record.line)
            lists[key] = [_destination(hit) for hit in record.hits]
        rows = ((key, doc) for key, docs in lists.items() for doc in docs or [None])
        return _frame(rows, query=pl.String, doc=pl.String)

    def _key(self, case_id: str, query: str) -> str:
        return case_id or self.id_of_text.get(query, query)


def _repeats(item: Ints) -> Bools:
    """Where an item stands for the second time. An item belongs to one query, and so to one row."""
    repeat = np.zeros(item.shape, bool)
    if np.bincount(item.ravel() - NO_ITEM)[-NO_ITEM:].max(initial=0) > 1:
        repeat = ~pl.Series(item.ravel()).is_first_distinct().to_numpy().reshape(item.shape)
    return repeat & (item >= 0)


def _may_be_table(source: Source) -> bool:
    """Whether to try the other formats. If not, the TREC parser can say which line is wrong and why."""
    named = TABLE_SUFFIXES.intersection(Path(source.name.lower()).suffixes)
    return bool(named) or any(mark in source.data[:200].partition(b"\n")[0] for mark in (b",", b"{"))


def _frame(rows: Iterable[tuple], **schema: type[pl.DataType]) -> pl.DataFrame:
    return pl.DataFrame(list(rows), schema=schema, orient="row")


def _destination(row: Hit | JudgmentRecord) -> str:
    return (row.doc or row.url) + (f"#{row.anchor}" if row.anchor else "")


def _whole_grades(rows: pl.DataFrame) -> pl.DataFrame:
    value = pl.col("grade").cast(pl.Float64, strict=False)
    fits = ((value == value.floor()) & (value.abs() <= MAX_GRADE)).fill_null(False)
    for line, grade in rows.filter(pl.col("grade").is_not_null() & ~fits).select("line", "grade").head(1).iter_rows():
        raise BadFile(f"the grade {grade[:40]!r} is not a whole number from -{MAX_GRADE} to {MAX_GRADE}", line)
    return rows.with_columns(value.cast(pl.Int32))
