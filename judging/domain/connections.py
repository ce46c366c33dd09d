"""Saving the settings of a ranker, a source or an endpoint, and opening it."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import PurePath
from typing import Any, TypeVar

from django.db import IntegrityError, transaction

from judging.connectors.base import Connector
from judging.formats.policy import read_policy
from judging.formats.source import Source
from judging.models.connection import Connection
from workbench.accounts import audit
from workbench.errors import BadFile, Refused
from workbench.reach import Reach

C = TypeVar("C", bound=Connector)
LONGEST_NAME = 100
FORGOTTEN = "The address changed, so the saved credential was forgotten. Enter it again if it is needed."


def kind_named(kinds: Mapping[str, type[C]], name: object, noun: str) -> type[C]:
    if (kind := kinds.get(str(name).strip().lower().replace("_", "-"))) is None:
        problem = f"There is no {noun} '{name}'" if name else f"Name the {noun}"
        raise Refused(f"{problem}. Choose from {', '.join(kinds)}.")
    return kind


def read_file(
    kinds: Mapping[str, type[C]], noun: str, source: Source, *, own: Collection[str] = ()
) -> tuple[type[C], dict[str, Any], str | None, dict[str, Any]]:
    """The kind that a TOML file names under the key `noun`, its checked settings, its credential, and the rest.

    The rest is `name` and the keys in `own`. The credential is `secret`, or the variable that `secret_env` names.
    """
    given = {key.strip().lower(): value for key, value in read_policy(source).items()}
    rest = {"name": PurePath(source.name).stem} | {key: given.pop(key) for key in ("name", *own) if key in given}
    secret, variable = given.pop("secret", None), given.pop("secret_env", None)
    try:
        if variable is not None and (secret := os.environ.get(str(variable))) is None:
            raise Refused(f"The environment variable {variable} is not set.")
        kind = kind_named(kinds, given.pop(noun, ""), noun)
        return kind, kind.checked(given), None if secret is None else str(secret), rest | {"name": str(rest["name"])}
    except Refused as error:
        raise BadFile(str(error)) from None


def revise(saved: Connection, kind: type[Connector], settings: dict[str, Any], secret: str | None) -> None:
    """Change the settings in memory. With no `secret`, the saved one stays only if it goes to the same place."""
    if secret is not None:
        saved.secret = secret
    elif saved.secret and (saved.kind != kind.kind or kind.recipient(saved.settings) != kind.recipient(settings)):
        saved.secret = ""
    saved.kind, saved.settings = kind.kind, settings


@transaction.atomic
def save(
    saved: Connection, kind: type[Connector], settings: dict[str, Any], secret: str | None, *, by_operator: bool = False
) -> list[str]:
    """`store`, with an entry in the audit log."""
    notes = store(saved, kind, settings, secret, by_operator=by_operator)
    noun = saved._meta.verbose_name
    audit.note(saved.project, None, "settings", f"Saved the {noun} '{saved.name}', for {kind.label}.")
    return notes


def store(
    saved: Connection, kind: type[Connector], settings: dict[str, Any], secret: str | None, *, by_operator: bool
) -> list[str]:
    """Store checked settings, and return notes."""
    if kind.operator_only and not by_operator:
        raise Refused(f"{kind.label} can be set up only from the command line.")
    if not (0 < len(saved.name) <= LONGEST_NAME and saved.name.isprintable()):
        raise Refused(f"It needs a name of up to {LONGEST_NAME} printable characters.")
    had_secret = bool(saved.secret)
    revise(saved, kind, settings, secret)
    saved.by_operator = by_operator
    try:
        with transaction.atomic():
            saved.save()
    except IntegrityError:
        raise Refused(f"The name '{saved.name}' is taken.") from None
    return [FORGOTTEN] if had_secret and secret is None and not saved.secret else []


@contextmanager
def opened(saved: Connection, kind: type[C], *, by_command: bool = False) -> Iterator[C]:
    """The connector, within the reach that it has here. A refusal that leaves the block holds no credential."""
    trusted = by_command and saved.by_operator
    if kind.operator_only and not trusted:
        raise Refused(f"{kind.label} runs only from the command line.")
    with kind(saved.settings, saved.secret, Reach(anywhere=True) if trusted else Reach.of_server()) as connector:
        try:
            yield connector
        except Refused as error:
            if (clean := connector.without_secret(str(error))) != str(error):
                raise Refused(clean) from None
            raise
