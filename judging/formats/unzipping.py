"""The one file that an import wants from a zip or tar archive, or from a BEIR data set."""

import io
from collections.abc import Collection
from dataclasses import replace

from judging.formats import archives, limits
from judging.formats.cells import quote
from judging.formats.columns import listing
from judging.formats.source import Source
from workbench.errors import BadFile

_BEIR = {"corpus": "corpus.jsonl", "pack": "queries.jsonl", "judgments": "qrels/test.tsv"}
_DATA = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx", ".gz")


def in_beir(names: Collection[str], kind: str) -> str:
    """Where a BEIR data set keeps this kind of file, or a blank. Of its qrels, those for testing come first."""
    if kind == "judgments" and _BEIR[kind] not in names:
        splits = sorted(name for name in names if name.startswith("qrels/") and name.endswith(".tsv"))
        if len(splits) > 1:
            raise BadFile(f"it has no test qrels, but {listing(splits)}. Import one of those.")
        return "".join(splits)
    return _BEIR[kind] if _BEIR.get(kind) in names else ""


def unzipped(source: Source, kind: str = "") -> Source:
    """The file within, or the source itself if it is no archive or may be one of pages."""
    if not archives.looks_like(source):
        return source
    files = source.once(archives.list_archive).files
    name = in_beir(files, kind)
    if not name and len(files) == 1 and (kind != "corpus" or next(iter(files)).lower().endswith(_DATA)):
        name = next(iter(files))
    if name:
        return member(source, source.once(archives.list_archive), name)
    if kind in ("", "corpus"):
        return source
    raise BadFile(f"the archive should hold one file or a BEIR data set, and holds {listing(files)}. Unpack it.")


def member(source: Source, within: archives.Listing, name: str) -> Source:
    file = within.files[name]
    if file.size > limits.FILE_BYTES:
        raise BadFile(f"its {quote(name)} unpacks to over {limits.FILE_BYTES / 1e9:g} GB, which is the limit.")
    return replace(Source.read(name, io.BytesIO(file.read())), notes=source.notes, columns=source.columns)


def beir_queries(source: Source) -> Source | None:
    """The queries that go with the qrels in an archive."""
    is_beir = archives.looks_like(source) and in_beir(source.once(archives.list_archive).files, "pack")
    return member(source, source.once(archives.list_archive), _BEIR["pack"]) if is_beir else None
