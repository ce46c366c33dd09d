import gzip
import io

import pytest

from judging.formats import limits
from judging.formats.source import Source
from tests.formats.files import refusal, source
from workbench.errors import BadFile

TEXT = "query\ncafé près de la gare\nGröße ändern\n"


def text_of(file):
    return file.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_give_one_text(encoding, line_end):
    file = source(gzip.compress(TEXT.replace("\n", line_end).encode(encoding)))
    assert (file.text, file.utf8) == (TEXT, TEXT.encode())
    assert bool(file.notes) == (encoding == "cp1252")


@pytest.mark.parametrize("text", ["~{abcd~} notation\n", "1 +AGE- 2\n", "a" * 300_000 + " café\n"], ids=len)
def test_utf8_is_not_taken_for_another_encoding(text):
    assert source(text).text == text


def test_lines_end_only_at_line_feeds():
    assert list(source("a\x85b\u2028c\nd").lines()) == ["a\x85b\u2028c\n", "d"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (bytes(range(256)) * 4, "not a text file"),
        (b"%PDF-1.4 x\n", "not a text file"),
        (gzip.compress(TEXT.encode())[:-9], "cut short"),
        (b"\x1f\x8b" + b"junk" * 9, "damaged"),
    ],
)
def test_unreadable_bytes_are_refused(data, cause):
    assert cause in refusal(text_of, data).cause


@pytest.mark.parametrize("rows", [1, 100])
def test_a_nul_is_refused_with_its_line(rows):
    error = refusal(text_of, "query\n" * rows + "a\0b\n")
    assert (error.line, "NUL" in error.cause) == (rows + 1, True)


def test_size_limits_hold_for_files_pipes_and_archives(monkeypatch):
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    assert source(gzip.compress(b"a" * 100)).data == b"a" * 100
    assert "is more than" in refusal(text_of, b"a" * 101).cause
    assert "unpacks to more than" in refusal(text_of, gzip.compress(b"a" * 101)).cause
    with pytest.raises(BadFile, match="is more than"):
        Source.read("-", Pipe(b"a" * 101))


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_a_file_with_too_many_lines_is_refused(monkeypatch, end):
    monkeypatch.setattr(limits, "LINES", 3)
    assert Source("q.txt", (b"query" + end) * 3).text == "query\n" * 3
    with pytest.raises(BadFile, match="more than 3 lines"):
        assert Source("q.txt", (b"query" + end) * 4).text
