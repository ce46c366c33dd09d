"""A log's text, read as often as needed and never held whole."""

import codecs
import gzip
import hashlib
import io
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import IO, Any

from judging.formats import limits
from judging.formats.source import DAMAGED_GZIP, Source
from workbench.bar import Report, silent
from workbench.errors import BadFile

BLOCK = 1 << 20  # A file of this size is read as any other, and a larger one is known by this much of its start.
_DAMAGED = "the archive is damaged, cut short or locked. Copy or pack it again."


@dataclass
class Streamed(Source):
    """`data` and `text` are only the start, which tells the format and the encoding."""

    file: Any = None
    size: int = 0
    report: Report = silent
    is_whole = False

    @cached_property
    def text(self) -> str:
        start = next(self.blocks())
        return start[: start.rfind("\n") + 1] or start

    def blocks(self) -> Iterator[str]:
        # A stray byte further on spoils only its own query.
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(self.encoding)("replace"), translate=True)
        done = 0
        for data in _unpacked(self.file):
            if done:
                self.report("Reading megabytes", done >> 20, self.size >> 20)
            done += len(data)
            if text := decoder.decode(data).replace("\ufeff", "").replace("\0", "\ufffd"):
                yield text
        if text := decoder.decode(b"", final=True):
            yield text

    def lines(self) -> Iterator[str]:
        rest = ""
        for block in self.blocks():
            lines = io.StringIO(rest + block, newline="\n").readlines()
            rest = "" if lines[-1].endswith("\n") else lines.pop()
            if len(rest) > limits.CELL_BYTES:
                raise BadFile(f"a line is over {limits.CELL_BYTES / 1e6:g} MB. Write a record to a line.")
            yield from lines
        if rest:
            yield rest


@contextmanager
def opened(name: str, stream: IO[bytes], report: Report = silent) -> Iterator[tuple[Source, str]]:
    """The file, and the digest of what it unpacks to. Only one reading of it may be under way at a time."""
    with TemporaryFile() as copy:
        if not stream.seekable() or stream.tell():
            shutil.copyfileobj(stream, copy)
            stream = copy
        digest, size, start = hashlib.sha256(), 0, bytearray()
        for data in _unpacked(stream):
            report("Checking megabytes", size >> 20, 0)
            digest.update(data)
            if (size := size + len(data)) > limits.LOG_BYTES:
                raise BadFile(f"the log unpacks to over {limits.LOG_BYTES / 1e9:g} GB, which is the limit. Split it.")
            if len(start) < BLOCK or (start.startswith(b"PK\x03\x04") and size <= limits.WORKBOOK_BYTES):
                start += data
        source = Source(name, bytes(start), private=True)
        if size > len(start):
            source = Streamed(name, source.data, private=True, file=stream, size=size, report=report)
        yield source, digest.hexdigest()


def start_of(name: str, stream: IO[bytes]) -> Source:
    """Enough to show a file's first rows."""
    blocks = _unpacked(stream)
    start = next(blocks, b"")
    if start.startswith(b"PK\x03\x04"):
        return Source(name, start + b"".join(islice(blocks, limits.WORKBOOK_BYTES // BLOCK)), private=True)
    if len(start) < BLOCK:
        return Source(name, start, private=True)
    return Streamed(name, start, private=True, file=stream)


def _unpacked(file: IO[bytes]) -> Iterator[bytes]:
    """An archive's files are read as one, since logs are rotated, and UBI has two indexes."""
    file.seek(0)
    is_gzip = file.read(2) == b"\x1f\x8b"
    try:
        held = b""
        for place, member in enumerate(_members(file)):
            held += b"\n" * bool(place)
            for data in iter(partial(_gunzipped(member).read, BLOCK), b""):
                if len(held := held + data) >= BLOCK:
                    yield held
                    held = b""
        if held:
            yield held
    except (EOFError, gzip.BadGzipFile, zlib.error, zipfile.BadZipFile, tarfile.TarError, RuntimeError):
        raise BadFile(DAMAGED_GZIP if is_gzip else _DAMAGED) from None


def _gunzipped(file: IO[bytes]) -> Any:
    file.seek(0)
    is_gzip = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    return gzip.GzipFile(fileobj=file, mode="rb") if is_gzip else file


def _members(file: IO[bytes]) -> Iterator[IO[bytes]]:
    def is_wanted(name: str) -> bool:
        return not name.endswith("/") and not PurePosixPath(name).name.startswith(".")

    start = _gunzipped(file).read(512)
    if start[257:262] == b"ustar":
        with tarfile.open(fileobj=_gunzipped(file), mode="r:") as tar:
            yield from filter(None, (tar.extractfile(each) for each in tar if each.isfile() and is_wanted(each.name)))
    elif (
        start.startswith(b"PK\x03\x04")
        and "xl/workbook.xml" not in (zipped := zipfile.ZipFile(_gunzipped(file))).namelist()
    ):
        yield from map(zipped.open, sorted(filter(is_wanted, zipped.namelist())))
    else:
        yield file
