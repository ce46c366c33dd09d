"""A file on its way in: its bytes, unpacked, and the notes that reading it gave."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, BinaryIO, ClassVar, TypeVar

from judging.formats import limits
from workbench.errors import BadFile, naming

T = TypeVar("T")
DAMAGED_GZIP = "the gzip archive is damaged or cut short. Copy or pack it again."


@dataclass
class Source:
    name: str
    data: bytes = field(repr=False)
    notes: list[str] = field(default_factory=list)
    expected: int = 0  # About how many records it holds, once a reader knows.
    columns: dict[str, str] = field(default_factory=dict)  # What the importer says that its headings mean.
    private: bool = False  # It may name people, so no message quotes a row of it.
    _known: dict[Callable, Any] = field(default_factory=dict, repr=False)

    is_whole: ClassVar[bool] = True

    def once(self, work: Callable[["Source"], T]) -> T:
        """What `work` makes of this file, kept for the next format that asks."""
        if work not in self._known:
            self._known[work] = work(self)
        return self._known[work]

    @classmethod
    def read(cls, name: str, stream: BinaryIO) -> "Source":
        """Take in the rest of a stream, gzipped or not."""
        with naming(name):
            data = _read_all(stream)
            return cls(name, _unpack(data) if data.startswith(b"\x1f\x8b") else data)

    @cached_property
    def text(self) -> str:
        """The decoded text, with line feeds for line ends and no byte-order mark. It is not blank and has no NUL."""
        if len(self.data) > limits.LINES and max(map(self.data.count, (b"\n", b"\r"))) > limits.LINES:
            raise BadFile(f"the file has more than {limits.LINES:,} lines. Split it.")
        try:
            text = io.TextIOWrapper(io.BytesIO(self.data), self.encoding).read()
        except UnicodeError:
            raise BadFile("the text is damaged or cut short. Save it again as UTF-8.") from None
        if not text or text.isspace():
            raise BadFile("the file is empty. Export it again.")
        if (place := text.find("\0")) >= 0:
            raise BadFile("the text holds a NUL character. Remove it.", text.count("\n", 0, place) + 1)
        # Joining files leaves each one's byte-order mark at the start of a line.
        return text.replace("\n\ufeff", "\n").lstrip("\ufeff")

    @cached_property
    def encoding(self) -> str:
        import chardet

        # Left to itself chardet reads only the start, and takes some plain ASCII for HZ, UTF-7 or ISO-2022.
        found = chardet.detect(
            self.data,
            max_bytes=len(self.data) + 1,
            encoding_era=chardet.EncodingEra.MODERN_WEB,
            exclude_encodings=["iso2022_jp_2", "iso2022_jp_2004", "iso2022_jp_ext"],
            prefer_superset=False,
            compat_names=False,
            no_match_encoding=None,
        )
        if (encoding := found["encoding"]) is None:
            nul = self.data.find(b"\0") if found["mime_type"] == "application/octet-stream" else -1
            raise BadFile(
                "this is not a text file: it holds NUL or other control bytes. Save it as plain UTF-8 text.",
                self.data.count(b"\n", 0, nul) + 1 if nul >= 0 else None,
            )
        if not encoding.startswith(("ascii", "utf")):
            self.notes.append(
                f"The file is not UTF-8 and was read as {encoding}. If letters look wrong, save as UTF-8."
            )
        return encoding.replace("ascii", "utf-8")  # A log may go on with more than ASCII.

    @cached_property
    def utf8(self) -> bytes:
        """`text` as UTF-8, for parsers that work on bytes."""
        return self.text.encode()

    def blocks(self) -> Iterator[str]:
        """All of the text, in pieces that may end anywhere."""
        yield self.text

    def lines(self) -> Iterator[str]:
        """Each line with its line feed. Unlike `str.splitlines`, this leaves U+0085 and U+2028 in the text."""
        text, start = self.text, 0
        while start < len(text):
            end = text.find("\n", start) + 1 or len(text)
            yield text[start:end]
            start = end


@contextmanager
def opened(name: str, stream: BinaryIO) -> Iterator[Source]:
    """Read a file, and put its name on any fault that the block finds in it."""
    with naming(name):
        yield Source.read(name, stream)


def _read_all(stream: BinaryIO) -> bytes:
    if stream.seekable():
        start = stream.tell()
        stream.seek(0, io.SEEK_END)
        _check_size(stream.tell() - start, "is")
        stream.seek(start)
    data = io.BytesIO()
    while chunk := stream.read(1 << 20):
        data.write(chunk)
        _check_size(data.tell(), "is")
    return data.getvalue()


def _unpack(data: bytes) -> bytes:
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as archive:
            # Seeking measures without keeping anything, so an oversized archive never fills the memory.
            _check_size(archive.seek(limits.FILE_BYTES + 1), "unpacks to")
            archive.seek(0)
            return archive.read()
    except (EOFError, OSError, zlib.error):
        raise BadFile(DAMAGED_GZIP) from None


def _check_size(size: int, verb: str) -> None:
    if size > limits.FILE_BYTES:
        raise BadFile(f"the file {verb} more than {limits.FILE_BYTES / 1e9:g} GB, which is the limit. Make it smaller.")
