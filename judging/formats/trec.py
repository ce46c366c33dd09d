"""TREC runs and qrels, and BEIR's three-column qrels.

The tables serve `workbench score` as they are, and become records for an import. Polars is imported late, since
every import asks whether its file is TREC and most are not.
"""

import io
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from judging.formats import limits
from judging.formats.records import Hit, JudgmentRecord, ListRecord
from judging.formats.source import Source
from workbench.errors import BadFile, Refused

if TYPE_CHECKING:
    import polars as pl

MAX_ID_BYTES = limits.BYTES["doc"]
RUN_COLUMNS = ("query", "iteration", "doc", "rank", "score", "tag")
QRELS_COLUMNS = ("query", "iteration", "doc", "grade")
BEIR_COLUMNS = ("query", "doc", "grade")
BEIR_HEADER = [b"query-id", b"corpus-id", b"score"]
NUMBER = re.compile(rb"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?|nan)", re.IGNORECASE)
ITERATION = re.compile(rb"q?\d+(\.\d+)?", re.IGNORECASE)
REPEAT = re.compile(r"~repeat~\d+$")  # trec_eval refuses a document that is twice in a list.
TO_SPACES = bytes.maketrans(b"\t\v\f", b"   ")


def looks_like_run(source: Source) -> bool:
    cells = _first_line(source).split()
    return len(cells) >= 6 and bool(ITERATION.fullmatch(cells[1])) and all(map(NUMBER.fullmatch, cells[3:5]))


def looks_like_qrels(source: Source) -> bool:
    line = _first_line(source)
    cells = line.split()
    if _is_beir(line):
        return line.lower().split() == BEIR_HEADER or bool(NUMBER.fullmatch(cells[-1]))
    is_qrels = len(cells) >= 4 and bool(ITERATION.fullmatch(cells[1]) and NUMBER.fullmatch(cells[3]))
    return is_qrels and not looks_like_run(source)


def read_run(source: Source) -> list[ListRecord]:
    import polars as pl

    lists = run_table(source).group_by("query", maintain_order=True).agg(pl.col("line").min(), "doc")
    hit = (lambda doc: Hit(REPEAT.sub("", doc))) if b"~repeat~" in source.utf8 else Hit
    return [ListRecord(line, "", query, list(map(hit, docs))) for query, line, docs in lists.iter_rows()]


def read_qrels(source: Source) -> list[JudgmentRecord]:
    rows = qrels_table(source).iter_rows()
    return [JudgmentRecord(line, case_id=query, doc=doc, grade=grade) for line, query, doc, grade in rows]


def write_qrels(rows: Iterable[tuple[str, str, int]]) -> Iterator[str]:
    """Lines of qrels. It streams, so an ID that cannot be written is refused only when its row is reached."""
    for case_id, doc, grade in rows:
        yield f"{_task_id(case_id)} 0 {_id('document', doc)} {grade}\n"


def write_run(lists: Iterable[tuple[str, list[str]]], tag: str) -> Iterator[str]:
    """The scores fall strictly, so that every tool keeps the order."""
    tag = "_".join(tag.split())
    for case_id, docs in lists:
        seen: set[str] = set()
        for rank, doc in enumerate(docs, 1):
            name = f"{doc}~repeat~{rank}" if doc in seen or REPEAT.search(doc) else doc
            seen.add(doc)
            yield f"{_task_id(case_id)} Q0 {_id('document', name)} {rank} {len(docs) - rank + 1} {tag}\n"


def write_topics(topics: Iterable[tuple[str, str]]) -> Iterator[str]:
    for case_id, query in topics:
        if case_id.strip('"') != case_id:
            raise Refused(f"TREC topics cannot hold the task ID {case_id!r}: its quotes would be lost. Use CSV.")
        yield f"{_task_id(case_id)}\t{query}\n"


def _task_id(case_id: str) -> str:
    if case_id.startswith("#"):
        raise Refused(f"TREC files cannot hold the task ID {case_id!r}: its line would be a comment. Use CSV.")
    return _id("task", case_id)


def _id(kind: str, name: str) -> str:
    if name.split() != [name]:
        raise Refused(f"TREC files cannot hold the {kind} ID {name!r}: they split at white space. Use CSV.")
    return name


def run_table(source: Source) -> "pl.DataFrame":
    """`line`, `query` and `doc` of each result: queries in the order first met, and each list best first."""
    import polars as pl

    table = _table(source, RUN_COLUMNS, numbers=("rank", "score"))
    if table.is_empty():
        raise BadFile("this run holds no results")
    rank, score, start = pl.col("rank_value"), pl.col("score_value"), pl.col("start")
    follows = start == start.shift()
    table = _by_score(table.select("line", "query", "doc", rank, score))
    if not table.select((follows & (score != score.shift())).any()).item():
        if table.select((follows & (rank != rank.shift())).any()).item():
            source.notes.append("No list has differing scores, so the rank column gives the order.")
            table = table.sort(start, rank, maintain_order=True)
    elif disagreeing := table.select(start.filter(follows & (rank < rank.shift())).n_unique()).item():
        source.notes.append(
            f"The rank column disagrees with the order in {disagreeing:,} of {table['start'].n_unique():,} lists. "
            "Results are ordered as trec_eval does it: by score, then by document ID, both descending."
        )
    return table.select("line", "query", "doc")


def qrels_table(source: Source) -> "pl.DataFrame":
    """`line`, `query`, `doc` and `grade` of each row, all but the line as written."""
    if looks_like_run(source):
        raise BadFile("this is a TREC run, where qrels were expected")
    first = _first_line(source)
    columns = BEIR_COLUMNS if _is_beir(first) or len(first.split()) == 3 else QRELS_COLUMNS
    header = first.lower().split() == BEIR_HEADER
    table = _table(source, columns, numbers=("grade",), tabs=_is_beir(first), header=header)
    if table.is_empty():
        raise BadFile("these qrels hold no grades")
    return table.select("line", *BEIR_COLUMNS)


def _by_score(table: "pl.DataFrame") -> "pl.DataFrame":
    """Put results in trec_eval's order, and add `start`, a number that rises from each list to the next.

    Most files are in that order but for their ties, and sorting only the ties costs far less than sorting all.
    """
    import polars as pl

    score, start = pl.col("score_value"), pl.col("start")
    blocks = table["query"].rle_id()
    if blocks[-1] + 1 == table["query"].filter(blocks != blocks.shift(fill_value=1)).n_unique():
        table = table.with_columns(start=blocks)
    else:
        table = table.with_columns(start=pl.col("line").min().over("query"))
    follows = start == start.shift()
    if table.select(((start < start.shift()) | (follows & (score > score.shift()))).any()).item():
        return table.sort(start, score, "doc", descending=[False, True, True])
    ties_above = (follows & (score == score.shift())).fill_null(False)
    tied = table.with_row_index("row").filter(ties_above | ties_above.shift(-1, fill_value=False))
    if tied.is_empty():
        return table
    moved = tied.sort(start, score, "doc", descending=[False, True, True])["row"]
    return table[pl.int_range(len(table), eager=True).scatter(tied["row"], moved)]


def _first_line(source: Source) -> bytes:
    lines = (line.strip() for line in io.BytesIO(source.utf8))
    return next((line for line in lines if line and not line.startswith(b"#")), b"")


def _is_beir(line: bytes) -> bool:
    """BEIR separates with tabs alone, so its IDs may hold spaces. TREC's columns may be tabs and spaces mixed."""
    cells = line.split()
    return line.count(b"\t") == 2 and not (len(cells) >= 4 and cells[1].lower() in (b"0", b"q0"))


def _single_spaced(data: bytes) -> bytes:
    data = data.translate(TO_SPACES)
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    return data.replace(b"\n ", b"\n").removeprefix(b" ")


def _table(
    source: Source, columns: tuple[str, ...], numbers: tuple[str, ...], *, tabs: bool = False, header: bool = False
) -> "pl.DataFrame":
    """The checked rows as text, with each of `numbers` also parsed, as `<name>_value`."""
    import polars as pl

    data = source.utf8
    if tabs:
        table = _split(data, columns, "\t").with_columns(pl.col(columns).str.strip_chars().replace("", None))
    else:
        # Uneven spacing shows as empty cells, so a regular file is spared the search for it.
        table = _split(data.translate(TO_SPACES) if any(c in data for c in b"\t\v\f") else data, columns, " ")
        if any(table.null_count().row(0)):
            table = _split(_single_spaced(data), columns, " ")
    is_comment = pl.col("query").str.starts_with("#").fill_null(False)
    skipped = table.select(pl.all_horizontal(pl.col(columns).is_null()) | is_comment).to_series()
    table = (table.filter(~skipped) if skipped.any() else table).slice(int(header))
    table = table.with_columns(pl.col(numbers).cast(pl.Float64, strict=False).fill_nan(None).name.suffix("_value"))

    unparsed = pl.any_horizontal(pl.all().is_null())
    too_long = pl.any_horizontal(pl.col("query", "doc").str.len_bytes() > MAX_ID_BYTES)
    if (bad := table.select(unparsed | too_long).to_series()).any():
        row = table.filter(bad).row(0, named=True)
        raise BadFile(_fault(row, columns, numbers), row["line"])
    return table


def _split(data: bytes, columns: tuple[str, ...], separator: str) -> "pl.DataFrame":
    """A row for every line, blank or not, so that rows can be numbered as lines."""
    import polars as pl

    return pl.read_csv(
        separator.join(columns).encode() + b"\n" + data,
        separator=separator,
        quote_char=None,
        infer_schema=False,
        truncate_ragged_lines=True,
    ).with_row_index("line", offset=1)


def _fault(row: dict, columns: tuple[str, ...], numbers: tuple[str, ...]) -> str:
    found = sum(row[name] is not None for name in columns)
    if found < len(columns):
        return f"expected {len(columns)} columns ({', '.join(columns)}) but found {found}"
    for name in numbers:
        if row[f"{name}_value"] is None:
            return f"the {name} {row[name][:40]!r} is not a number"
    return f"an ID is longer than {MAX_ID_BYTES:,} bytes"
