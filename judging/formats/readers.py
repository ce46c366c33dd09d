"""Reading a file of any format: the table of formats, and the choice among them by content."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from judging.formats import (
    archives,
    delimited,
    docsearch,
    grids,
    jsonl,
    kinds,
    limits,
    mkdocs,
    query_list,
    raters,
    site,
    topics,
    trec,
    xlsx,
)
from judging.formats.columns import CORPUS, JUDGMENTS, LAYOUTS, PACK, RUN, Layout, listing, wrong_kind
from judging.formats.corpus import read_documents
from judging.formats.judgments import read_grades
from judging.formats.pack import read_tasks
from judging.formats.policy import read_policy
from judging.formats.records import DocumentRecord, JudgmentRecord, ListRecord, TaskRecord
from judging.formats.run import read_lists
from judging.formats.source import Source
from judging.formats.tables import HEADER_WITHIN, Table
from workbench.errors import BadFile

__all__ = [
    "FORMATS",
    "identify",
    "peek",
    "read_corpus",
    "read_folder",
    "read_judgments",
    "read_pack",
    "read_policy",
    "read_run",
]

BEIR_CORPUS = "corpus.jsonl"


class Format(NamedTuple):
    """`names` are what `--format` accepts for it."""

    names: str
    looks_like: Callable[[Source], bool]
    read: Callable[[Source], Iterable[Any]]


def _native(layout: Layout, build: Callable[[Source, Table], Iterable[Any]], json_names: str) -> list[Format]:
    def mapped(source: Source) -> Layout:
        return layout.mapping(source.columns)

    def has_header(source: Source) -> bool:
        header = delimited.locate_header(source, mapped(source))
        # A lone query column is a bare list, whose commas separate nothing.
        return header is not None and (mapped(source) is not PACK or len(header.names) > 1)

    return [
        Format("xlsx", xlsx.looks_like, lambda source: build(source, xlsx.read_table(source, mapped(source)))),
        Format(json_names, jsonl.looks_like, lambda source: build(source, jsonl.read_table(source, mapped(source)))),
        Format("csv tsv", has_header, lambda source: build(source, delimited.read_table(source, mapped(source)))),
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
    if not (file := files.files.get(BEIR_CORPUS)):
        return site.read_site(source, files)
    if file.size > limits.FILE_BYTES:
        raise BadFile(f"its {BEIR_CORPUS} is over {limits.FILE_BYTES / 1e9:g} GB, which is the limit.")
    return read_corpus(Source(source.name, file.read(), source.notes), "beir")


_WORKBOOK, *_TEXT_TABLES = _native(CORPUS, read_documents, "jsonl json beir")
# The first format that recognises a file reads it, so the more particular ones come first.
_READERS = {
    "corpus": [
        Format("archive", archives.looks_like, lambda source: _read_files(source, archives.list_archive(source))),
        _WORKBOOK,
        Format("page", site.is_page, site.read_page),
        Format("mkdocs", mkdocs.looks_like, mkdocs.read_index),
        Format("docsearch", docsearch.looks_like, docsearch.read_records),
        *_TEXT_TABLES,
    ],
    "pack": [
        *_native(PACK, read_tasks, "jsonl json beir"),
        Format("trec", _not_results(topics.looks_like), lambda source: read_tasks(source, topics.read_table(source))),
        Format(
            "queries",
            _not_results(query_list.looks_like),
            lambda source: read_tasks(source, query_list.read_table(source)),
        ),
    ],
    "run": [*_native(RUN, read_lists, "jsonl json"), Format("trec", trec.looks_like_run, trec.read_run)],
    "judgments": [
        *_native(JUDGMENTS, read_grades, "jsonl json"),
        Format("trec beir", trec.looks_like_qrels, trec.read_qrels),
    ],
}

FORMATS: dict[str, tuple[str, ...]] = {
    kind: tuple(sorted(name for each in formats for name in each.names.split())) for kind, formats in _READERS.items()
}


def read_corpus(source: Source, format: str = "") -> Iterator[DocumentRecord]:
    """Documents as they are read. A fault is raised, and the notes are complete, only as they are consumed."""
    return _read("corpus", source, format)


def read_folder(source: Source, folder: Path) -> Iterator[DocumentRecord]:
    """As `read_corpus`. The source has no data, and only takes the notes."""
    return _read_files(source, archives.list_folder(folder))


def read_pack(source: Source, format: str = "") -> list[TaskRecord]:
    return list(_read("pack", source, format))


def read_run(source: Source, format: str = "") -> list[ListRecord]:
    return list(_read("run", source, format))


def read_judgments(source: Source, format: str = "") -> list[JudgmentRecord]:
    if not source.columns and (columns := raters.found(source)):
        source.columns = columns
        source.notes.append(f"Read as one rater's grades each: {listing(columns)}.")
    return list(_read("judgments", source, format))


def identify(source: Source) -> tuple[str, str]:
    """The kind of a file and its format."""
    for format in _READERS["corpus"]:
        if (
            format.names in ("archive", "page", "mkdocs", "docsearch")
            and (format.names == "archive" or not xlsx.looks_like(source))
            and format.looks_like(source)
        ):
            return "corpus", format.names
    grid = grids.top_of(source)
    if grid and (kind := kinds.kind_of(source, grid)):
        return kind, grid.format
    if not xlsx.looks_like(source) and not jsonl.looks_like(source):
        for kind in ("run", "judgments", "pack"):
            for format in _READERS[kind][3:]:
                if format.looks_like(source):
                    return kind, format.names.split()[0]
    columns = f" Its columns are {listing(grid.header)}." if grid else ""
    raise BadFile(f"it is not clear whether this is a corpus, a pack, a run or judgments.{columns} Say which.")


def peek(source: Source) -> tuple[list[str], list[list[str]]] | None:
    """The header and first rows of a table, whatever its columns, or None for any other file."""
    try:
        if identify(source)[1] not in ("csv", "xlsx", "jsonl", "queries"):
            return None
    except BadFile:
        pass
    grid = grids.top_of(source)
    return (grid.header, grid.rows) if grid else None


def _read(kind: str, source: Source, name: str) -> Iterator[Any]:
    records = iter((_named(kind, name) if name else _recognised(kind, source)).read(source))
    if (first := next(records, None)) is None:
        raise BadFile("the file has no records. Add rows under the header, or export it again.")
    yield first
    yield from records


def _named(kind: str, name: str) -> Format:
    for format in _READERS[kind]:
        if name.lower() in format.names.split():
            return format
    raise BadFile(f"“{name}” is not a format for {LAYOUTS[kind].noun}. Choose from {', '.join(FORMATS[kind])}.")


def _recognised(kind: str, source: Source) -> Format:
    for format in _READERS[kind]:
        if format.looks_like(source):
            return format
    for other, looks_like in ((RUN, trec.looks_like_run), (JUDGMENTS, trec.looks_like_qrels)):
        if looks_like(source):
            raise BadFile(wrong_kind(other.noun, LAYOUTS[kind]))
    raise LAYOUTS[kind].no_header()
