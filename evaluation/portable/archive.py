"""Zip files that come out the same each time, and a bundle's manifest of hashes."""

import hashlib
import io
import zipfile
import zlib
from collections import Counter
from typing import BinaryIO

from evaluation.portable.tables import Files, check_format, read_json, write_json
from judging.formats.limits import FILE_BYTES
from workbench.errors import BadFile

MANIFEST, FORMAT, VERSION = "manifest.json", "Judging Workbench bundle", 1
# A bundle unpacks to at most this many times its own size, plus the allowance.
MOST_GROWTH, ALLOWANCE = 100, 10_000_000
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError, OSError)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digests(files: Files) -> dict[str, str]:
    return {name: digest(files[name]) for name in sorted(files)}


def zipped(files: Files, method: int = zipfile.ZIP_DEFLATED) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files, key=lambda name: ("/" in name, name)):
            member = zipfile.ZipInfo(name)  # Dated 1980.
            member.create_system, member.external_attr = 3, 0o100644 << 16
            archive.writestr(member, files[name], method)
    return buffer.getvalue()


def seal(files: Files) -> tuple[bytes, str]:
    """The bundle of these members, and its fingerprint: the SHA-256 of its manifest."""
    manifest = write_json({"format": FORMAT, "version": VERSION, "sha256": digests(files)})
    members = {**files, MANIFEST: manifest}
    bundle = zipped(members)
    if _grows_too_much(sum(map(len, members.values())), len(bundle)):
        bundle = zipped(members, zipfile.ZIP_STORED)
    return bundle, digest(manifest)


def unseal(stream: BinaryIO) -> tuple[dict[str, bytes], str]:
    """The members of an intact bundle, and its fingerprint. Nothing is unpacked until the listing is found sound."""
    size = stream.seek(0, io.SEEK_END)
    try:
        archive = zipfile.ZipFile(stream)
    except DAMAGE:
        raise BadFile("this is not a zip file, or it is cut short") from None
    members = [each for each in archive.infolist() if each.file_size or not each.is_dir()]
    unpacked, names = sum(each.file_size for each in members), Counter(each.filename for each in members)
    if unpacked > FILE_BYTES or _grows_too_much(unpacked, size):
        raise BadFile(f"it would unpack from {size:,} bytes to {unpacked:,}, which no bundle does")
    if twice := next((name for name, times in names.items() if times > 1), None):
        raise BadFile("the zip holds it more than once", name=twice)
    if MANIFEST not in names:
        raise BadFile(f"it has no {MANIFEST}, so it is not a bundle")
    manifest = _unpack(archive, MANIFEST)
    header = read_json({MANIFEST: manifest}, MANIFEST)
    check_format(header, MANIFEST, FORMAT, VERSION)
    if not isinstance(listed := header.get("sha256"), dict):
        raise BadFile("it lists no members", name=MANIFEST)
    if unlisted := names.keys() - listed.keys() - {MANIFEST}:
        raise BadFile("the manifest does not list it", name=min(unlisted))
    if lost := listed.keys() - names.keys():
        raise BadFile("the manifest lists it, but it is missing", name=min(lost))
    files = {}
    for name, expected in listed.items():
        files[name] = _unpack(archive, name)
        if digest(files[name]) != expected:
            raise BadFile("it has been changed: its hash is not the one in the manifest", name=name)
    return files, digest(manifest)


def _grows_too_much(unpacked: int, packed: int) -> bool:
    return unpacked > packed * MOST_GROWTH + ALLOWANCE


def _unpack(archive: zipfile.ZipFile, name: str) -> bytes:
    member = archive.getinfo(name)
    # Only these two are unpacked a bounded piece at a time, whatever size the listing claims.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BadFile("it is packed in a way that no bundle is", name=name)
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except DAMAGE:
        raise BadFile("it is damaged or encrypted, and cannot be unpacked", name=name) from None
