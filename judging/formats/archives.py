"""The files in a folder or an archive. Nothing is unpacked to disk, and no link leads outside."""

import io
import os
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from judging.formats import limits
from judging.formats.cells import quote
from judging.formats.source import Source
from workbench.errors import BadFile

JUNK_FOLDERS = {"__MACOSX", "node_modules", "_static", "_sources", "_downloads"}
UTF8_NAMES, ENCRYPTED = 0x800, 0x1


class File(NamedTuple):
    size: int
    read: Callable[[], bytes]


@dataclass
class Listing:
    files: dict[str, File] = field(default_factory=dict)
    links: list[str] = field(default_factory=list)  # Not followed.
    wrapper: str = ""  # The folder that an archive was made of.


def is_junk(name: str) -> bool:
    return name in JUNK_FOLDERS or name.startswith(".")


def list_folder(folder: Path) -> Listing:
    def unreadable(error: OSError) -> None:
        raise error

    root, listing = folder.resolve(), Listing()
    for parent, folders, names in os.walk(root, onerror=unreadable):
        folders[:] = [name for name in folders if not is_junk(name)]
        for path in (Path(parent, name) for name in (*folders, *names) if not is_junk(name)):
            name = path.relative_to(root).as_posix()
            if path.is_symlink() and not (path.is_file() and path.resolve().is_relative_to(root)):
                listing.links.append(name)
            elif path.is_file():
                listing.files[name] = File(path.stat().st_size, path.read_bytes)
        _check_count(len(listing.files))
    return listing


def looks_like(source: Source) -> bool:
    if source.data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with suppress(zipfile.BadZipFile, NotImplementedError, ValueError):
            names = set(zipfile.ZipFile(io.BytesIO(source.data)).namelist())
            return names.isdisjoint({"[Content_Types].xml", "xl/workbook.xml", "META-INF/manifest.xml"})
        return not (source.name.lower().endswith(".xlsx") or b"docProps/" in source.data[:2000])
    return source.data[257:263] in (b"ustar\0", b"ustar ") and b"\0" in source.data[:257]


def list_archive(source: Source) -> Listing:
    listing = Listing()
    with _damage_refused():
        members = _zipped(source.data) if source.data.startswith(b"PK") else _tarred(source.data)
        for number, (name, file) in enumerate(members, 1):
            _check_count(number)
            parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]
            if ".." in parts:
                listing.links.append(name)
            elif parts and not any(map(is_junk, parts)):
                if file:
                    listing.files["/".join(parts)] = file
                else:
                    listing.links.append(name)
    tops = {name.partition("/")[:2] for name in listing.files}
    if len(tops) == 1 and (top := tops.pop())[1]:
        listing.wrapper = top[0]
        listing.files = {name.partition("/")[2]: file for name, file in listing.files.items()}
    return listing


def _zipped(data: bytes) -> Iterable[tuple[str, File | None]]:
    archive = zipfile.ZipFile(io.BytesIO(data))

    def read(member: zipfile.ZipInfo) -> bytes:
        if member.flag_bits & ENCRYPTED:
            raise BadFile("the archive is encrypted. Pack it again with no password.")
        # Only these two can be unpacked a piece at a time, so that a false size cannot fill the memory.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BadFile("the archive uses an unusual kind of compression. Pack it again as a plain zip.")
        with _damage_refused(), archive.open(member) as file:
            return file.read(member.file_size + 1)

    for member in archive.infolist():
        name = member.filename
        if not member.flag_bits & UTF8_NAMES:
            with suppress(UnicodeError):  # macOS and Info-ZIP write UTF-8 without saying so.
                name = name.encode("cp437").decode()
        if not name.endswith(("/", "\\")):
            is_link = stat.S_ISLNK(member.external_attr >> 16)
            yield name, None if is_link else File(member.file_size, partial(read, member))


def _tarred(data: bytes) -> Iterable[tuple[str, File | None]]:
    archive = tarfile.TarFile(fileobj=io.BytesIO(data), encoding="utf-8")

    def read(member: tarfile.TarInfo) -> bytes:
        with _damage_refused():
            file = archive.extractfile(member)
            return file.read() if file else b""

    files: dict[str, File] = {}
    for member in archive:
        if member.isfile():
            files[member.name] = File(member.size, partial(read, member))
            yield member.name, files[member.name]
        elif not member.isdir():
            yield member.name, files.get(member.linkname) if member.islnk() else None
    # The library takes a damaged or missing header for the end of the archive.
    if data[archive.offset : archive.offset + tarfile.BLOCKSIZE] != bytes(tarfile.BLOCKSIZE):
        raise EOFError


@contextmanager
def _damage_refused() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, ValueError, NotImplementedError):
        raise BadFile("the archive is damaged or cut short. Copy or pack it again.") from None


def _check_count(files: int) -> None:
    if files > limits.SITE_FILES:
        raise BadFile(f"it holds more than {limits.SITE_FILES:,} files, which is the limit. Use a table file.")


def check_sizes(files: dict[str, File]) -> None:
    """Refuse by the sizes that are declared, before anything is unpacked."""
    for name, file in files.items():
        if file.size > limits.CELL_BYTES:
            raise BadFile(f"{quote(name)} is over {limits.CELL_BYTES / 1e6:g} MB, the limit for a page. Leave it out.")
    if sum(file.size for file in files.values()) > limits.SITE_BYTES:
        raise BadFile(f"its pages come to more than {limits.SITE_BYTES / 1e9:g} GB, which is the limit.")
