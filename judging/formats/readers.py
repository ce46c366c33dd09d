"""Reading a file of any format: the table of formats, and the choice among them by content."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from judging.formats import (
    archives,
    bright,
    delimited,
    docsearch,
    grids,
    jsonl,
    kinds,
    mkdocs,
    opensearch,
    quepid_csv,
    quepid_json,
    query_list,
    rank_eval,
    ranklib,
    raters,
    rre,
    site,
    topics,
    trec,
    xlsx,
)
from judging.formats.columns import CORPUS, JUDGMENTS, LAYOUTS, PACK, RUN, Layout, listing, wrong_kind
from judging.formats.corpus import read_documents
from judging.formats.judgments import read_grades
from judging.formats.pack import read_tasks
from judging.formats.parts import Parts
from judging.formats.records import DocumentRecord, JudgmentRecord, ListRecord, TaskRecord
from judging.formats.run import read_lists
from judging.formats.sheets import check_sheet
from judging.formats.source import Source
from judging.formats.tables import HEADER_WITHIN, Table
from judging.formats.unzipping import beir_queries, in_beir, member, unzipped
from workbench.errors import BadFile

NO_RECORDS = "the file has no records. Add rows under the header, or export it again."


class Format(NamedTuple):
    """`names` are what `--format` accepts for it. It reads records of one kind, or else all the parts of a file."""

    names: str
    looks_like: Callable[[Source], bool]
    read: Callable[[Source], Iterable[Any] | Parts]


def _native(
    layout: Layout, build: Callable[[Source, Table], Iterable[Any]], json_names: str, csv_names: str = "csv tsv"
) -> list[Format]:
    def mapped(source: Source) -> Layout:
        return layout.mapping(source.columns)

    def has_header(source: Source) -> bool:
        header = delimited.locate_header(source, mapped(source))
        # A lone query column is a bare list, whose commas separate nothing.
        return header is not None and (mapped(source) is not PACK or len(header.names) > 1)

    return [
        Format("xlsx", xlsx.looks_like, lambda source: build(source, xlsx.read_table(source, mapped(source)))),
        Format(json_names, jsonl.looks_like, lambda source: build(source, jsonl.read_table(source, mapped(source)))),
        Format(csv_names, has_header, lambda source: build(source, delimited.read_table(source, mapped(source)))),
    ]


def _not_results(looks_like: Callable[[Source], bool]) -> Callable[[Source], bool]:
    """One line proves little: "iphone 15 pro 256" has the shape of qrels."""

    def is_results(source: Source) -> bool:
        lines = (line for line in islice(source.lines(), HEADER_WITHIN) if line.strip()[:1] not in ("", "#"))
        # The mark settles each line's encoding, which one line is too short to show.
        alone = [Source(source.name, line.encode("utf-8-sig")) for line in lines]
        return sum(trec.looks_like_run(line) or trec.looks_like_qrels(line) for line in alone) > 0.8 * len(alone)

    return lambda source: looks_like(source) and not is_results(source)


def _read_files(source: Source, files: archives.Listing) -> Iterator[DocumentRecord]:
    """Pages, unless the files are a BEIR data set."""
    if name := in_beir(files.files, "corpus"):
        return read_corpus(member(source, files, name), "beir")
    return site.read_site(source, files)


_ARCHIVE = Format(
    "archive", archives.looks_like, lambda source: _read_files(source, source.once(archives.list_archive))
)
_SITES = [
    Format("page", site.is_page, site.read_page),
    Format("mkdocs", mkdocs.looks_like, mkdocs.read_index),
    Format("docsearch", docsearch.looks_like, docsearch.read_records),
]
_TOOLS = [
    Format("rre", rre.looks_like, rre.read),
    Format("opensearch", opensearch.looks_like, opensearch.read),
    Format("quepid", quepid_json.looks_like, quepid_json.read),
    Format("rank_eval", rank_eval.looks_like, rank_eval.read),
    Format("bright", bright.looks_like, bright.read),
    Format("scores", bright.is_scores, bright.read_scores),
    Format("ranklib", ranklib.looks_like, ranklib.read),
    Format("quepid", quepid_csv.looks_like, quepid_csv.read),
]
_TREC_RUN = Format("trec", trec.looks_like_run, trec.read_run)
_QRELS = Format("trec beir", trec.looks_like_qrels, trec.read_qrels)
_BARE_RATINGS = Format("opensearch", opensearch.is_bare_csv, opensearch.read_bare_csv)
_TOPICS = Format("trec", _not_results(topics.looks_like), lambda source: read_tasks(source, topics.read_table(source)))
_QUERIES = Format(
    "queries", _not_results(query_list.looks_like), lambda source: read_tasks(source, query_list.read_table(source))
)
_WORKBOOK, *_TEXT_TABLES = _native(CORPUS, read_documents, "jsonl json beir bright")
# The first format that recognises a file reads it, so the more particular ones come first.
_READERS = {
    "corpus": [_ARCHIVE, *_TOOLS, _WORKBOOK, *_SITES, *_TEXT_TABLES],
    "pack": [*_TOOLS, *_native(PACK, read_tasks, "jsonl json beir opensearch", "csv tsv quepid"), _TOPICS, _QUERIES],
    "run": [*_TOOLS, *_native(RUN, read_lists, "jsonl json"), _TREC_RUN],
    "judgments": [
        *_TOOLS,
        *_native(JUDGMENTS, read_grades, "jsonl json", "csv tsv quepid opensearch"),
        _QRELS,
        _BARE_RATINGS,
    ],
}
# A tool's file is recognised as any kind, so that the refusal can say what it does hold.
_NEVER_HOLD = {
    "corpus": {"rre", "opensearch", "rank_eval", "scores", "ranklib"},
    "pack": {"scores"},
    "run": {"rre", "bright", "ranklib"},
    "judgments": {"scores"},
}

FORMATS: dict[str, tuple[str, ...]] = {
    kind: tuple(sorted({name for each in formats for name in each.names.split()} - _NEVER_HOLD[kind]))
    for kind, formats in _READERS.items()
}


def read_corpus(source: Source, format: str = "") -> Iterator[DocumentRecord]:
    """Documents as they are read. A fault is raised, and the notes are complete, only as they are consumed."""
    source = unzipped(source, "corpus") if format != "archive" else source
    found = _read("corpus", source, _format("corpus", source, format))
    yield from found.documents.values() if isinstance(found, Parts) else found


def read_folder(source: Source, folder: Path) -> Iterator[DocumentRecord]:
    """As `read_corpus`. The source has no data, and only takes the notes."""
    return _read_files(source, archives.list_folder(folder))


def read_pack(source: Source, format: str = "") -> list[TaskRecord]:
    source = unzipped(source, "pack")
    found = _read("pack", source, _format("pack", source, format))
    return list(found.tasks.values() if isinstance(found, Parts) else found)


def read_run(source: Source, format: str = "") -> list[ListRecord]:
    return read_ranked(source, format).run()


def read_ranked(source: Source, format: str = "") -> Parts:
    """A file of results, with all else that it holds."""
    source = unzipped(source, "run")
    found = _read("run", source, chosen := _format("run", source, format))
    return found if isinstance(found, Parts) else Parts(runs={"": list(found)}, anchors_joined=chosen is _TREC_RUN)


def read_judgments(source: Source, format: str = "") -> list[JudgmentRecord]:
    return read_graded(source, format).grades


def read_graded(outer: Source, format: str = "") -> Parts:
    """A file of grades, with all else that it holds."""
    source = unzipped(outer, "judgments")
    chosen = _format("judgments", source, format)
    if chosen not in _TOOLS:
        raters.find(source)
    if isinstance(found := _read("judgments", source, chosen), Parts):
        return found
    check_sheet(source)
    joined = chosen in (_QRELS, _BARE_RATINGS) or quepid_csv.is_ratings(source)
    parts = Parts(grades=list(found), anchors_joined=joined)
    if queries := beir_queries(outer):
        graded = {record.case_id for record in parts.grades}
        parts.tasks = {(task.case_id, ""): task for task in read_pack(queries, "beir") if task.case_id in graded}
    return parts


def identify(source: Source) -> tuple[str, str]:
    """The kind of a file and its format."""
    source = unzipped(source)
    if _ARCHIVE.looks_like(source):
        return "corpus", _ARCHIVE.names
    if tool := _first(_TOOLS, source):
        parts = tool.read(replace(source, notes=[]))
        if not (isinstance(parts, Parts) and parts.kinds):
            raise BadFile(NO_RECORDS)
        return parts.kinds[0], tool.names
    if not xlsx.looks_like(source) and (pages := _first(_SITES, source)):
        return "corpus", pages.names
    grid = grids.top_of(source)
    if grid and (kind := kinds.kind_of(source, grid)):
        return kind, grid.format
    if not xlsx.looks_like(source) and not jsonl.looks_like(source):
        for kind, format in (("pack", _TOPICS), ("pack", _QUERIES), ("run", _TREC_RUN), ("judgments", _QRELS)):
            if format.looks_like(source):
                return kind, format.names.split()[0]
    columns = f" Its columns are {listing(grid.header)}." if grid else ""
    raise BadFile(f"it is not clear whether this is a corpus, a pack, a run or judgments.{columns} Say which.")


def peek(source: Source) -> tuple[list[str], list[list[str]]] | None:
    """The header and first rows of a table whose columns can be mapped, or None for any other file."""
    source = unzipped(source)
    if _ARCHIVE.looks_like(source) or _first(_TOOLS, source):
        return None
    with suppress(BadFile):
        if identify(source)[1] not in ("csv", "xlsx", "jsonl", "queries"):
            return None
    grid = grids.top_of(source)
    return (grid.header, grid.rows) if grid else None


def _read(kind: str, source: Source, format: Format) -> Iterator[Any] | Parts:
    if isinstance(found := format.read(source), Parts):
        if kind in found.kinds or (kind == "judgments" and found.grades):
            return found
        raise BadFile(wrong_kind(LAYOUTS[found.kinds[0]].noun, LAYOUTS[kind]) if found.kinds else NO_RECORDS)
    records = iter(found)
    if (first := next(records, None)) is None:
        raise BadFile(NO_RECORDS)
    return chain([first], records)


def _first(formats: Iterable[Format], source: Source) -> Format | None:
    return next((format for format in formats if format.looks_like(source)), None)


def _format(kind: str, source: Source, name: str) -> Format:
    if name:
        if name.lower() not in FORMATS[kind]:
            choices = ", ".join(FORMATS[kind])
            raise BadFile(f"“{name}” is not a format for {LAYOUTS[kind].noun}. Choose from {choices}.")
        named = [format for format in _READERS[kind] if name.lower() in format.names.split()]
        return (_first(named, source) if len(named) > 1 else None) or named[0]
    if (format := _first(_READERS[kind], source)) is _BARE_RATINGS:
        # The numbers could as well be ranks.
        raise BadFile(
            f"{JUDGMENTS.no_header().cause} If the rows are query, document, grade, pass --format opensearch."
        )
    if format:
        return format
    for other, results in ((RUN, _TREC_RUN), (JUDGMENTS, _QRELS)):
        if results.looks_like(source):
            raise BadFile(wrong_kind(other.noun, LAYOUTS[kind]))
    raise LAYOUTS[kind].no_header()
