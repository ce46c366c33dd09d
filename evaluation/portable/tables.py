"""The plain-text files that bundles and fixtures are made of: JSON Lines with known keys, and whole JSON values."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from evaluation.scoring.rules import Rules
from judging.formats.policy import read_policy
from judging.formats.source import Source
from workbench.errors import BadFile, Refused

Row = dict[str, Any]
Files = Mapping[str, bytes]
REQUIRED = object()
POLICY = "policy.toml"
_KINDS = {str: "text", int: "a whole number", float: "a number", bool: "true or false", list: "a list"}


class Shape:
    """A table's keys, each with its type and default. A value that equals its default is not written."""

    def __init__(self, **keys: tuple[type, Any]) -> None:
        self.keys = keys
        self.defaults = {key: default for key, (_, default) in keys.items()}

    def row(self, **values: Any) -> Row:
        return self.defaults | values

    def write(self, rows: Iterable[Row]) -> bytes:
        encode, defaults = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode, self.defaults.items()
        lines = (encode({key: row[key] for key, default in defaults if row[key] != default}) for row in rows)
        return "".join(f"{line}\n" for line in lines).encode()

    def read(self, files: Files, name: str) -> list[Row]:
        """Each row gains its `line`."""
        lines = enumerate(_member(files, name).split(b"\n"), 1)
        return [self.check(_decode(text, name, line), name, line) for line, text in lines if text.strip()]

    def check(self, written: Row, name: str, line: int | None = None) -> Row:
        row = self.defaults | written | {"line": line}
        for key, (kind, default) in self.keys.items():
            value = row[key]
            if value is REQUIRED:
                raise BadFile(f"there is no '{key}'", line, name)
            if value is not default and type(value) is not kind and (kind, type(value)) != (float, int):
                raise BadFile(f"'{key}' is not {_KINDS.get(kind, 'an object')}", line, name)
        return row


def write_json(value: Row) -> bytes:
    return json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False).encode() + b"\n"


def read_json(files: Files, name: str) -> Row:
    return _decode(_member(files, name), name, None)


def check_format(header: Row, name: str, format: str, newest: int) -> None:
    if header.get("format") != format or type(header.get("version")) is not int:
        raise BadFile(f"this does not describe a {format}", name=name)
    if header["version"] > newest:
        cause = f"its format is version {header['version']}, and this release reads up to {newest}. Upgrade Workbench"
        raise BadFile(cause, name=name)


def write_rules(rules: Rules) -> bytes:
    settings = rules.as_dict().items()
    return "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings if value is not None).encode()


def read_rules(files: Files, top: int) -> Rules:
    try:
        return Rules.parse(read_policy(Source(POLICY, _member(files, POLICY))), top)
    except BadFile as error:
        error.name = POLICY
        raise
    except Refused as error:
        raise BadFile(str(error), name=POLICY) from error


def _member(files: Files, name: str) -> bytes:
    if name not in files:
        raise BadFile("the file is missing", name=name)
    return files[name]


def _decode(text: bytes, name: str, line: int | None) -> Row:
    try:
        value = json.loads(text.decode().removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "it cannot be decoded")
        raise BadFile(f"the JSON is not valid ({cause})", line or getattr(error, "lineno", None), name) from None
    if not isinstance(value, dict):
        raise BadFile("this is not a JSON object", line, name)
    return value
