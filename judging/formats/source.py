"""A file on its way in: its bytes, unpacked, and the notes that reading it gave."""

import gzip
from dataclasses import dataclass, field
from functools import cached_property
from typing import BinaryIO


@dataclass
class Source:
    name: str
    data: bytes
    notes: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, name: str, stream: BinaryIO) -> "Source":
        data = stream.read()
        return cls(name, gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data)

    @cached_property
    def text(self) -> str:
        """The decoded text, with no byte-order mark."""
        return self.data.decode("utf-8-sig")
