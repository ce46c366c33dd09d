"""Saving the settings of a ranker or a source, and opening it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import IntegrityError, transaction

from judging.connecting import Connector
from judging.models.connection import Connection
from workbench.errors import Refused
from workbench.reach import Reach

C = TypeVar("C", bound=Connector)
LONGEST_NAME = 100


def kind_named(kinds: Mapping[str, type[C]], name: object, noun: str) -> type[C]:
    if (kind := kinds.get(str(name).strip().lower().replace("_", "-"))) is None:
        problem = f"There is no {noun} '{name}'" if name else f"Name the {noun}"
        raise Refused(f"{problem}. Choose from {', '.join(kinds)}.")
    return kind


def save(
    saved: Connection, kind: type[Connector], settings: dict[str, Any], secret: str | None, *, by_operator: bool = False
) -> list[str]:
    """Store checked settings, and return notes. With no `secret`, the saved one stays if it goes to the same place."""
    if kind.operator_only and not by_operator:
        raise Refused(f"{kind.label} can be set up only from the command line.")
    if not (0 < len(saved.name) <= LONGEST_NAME and saved.name.isprintable()):
        raise Refused(f"It needs a name of up to {LONGEST_NAME} printable characters.")
    notes = []
    if secret is not None:
        saved.secret = secret
    elif saved.secret and (saved.kind != kind.kind or kind.recipient(saved.settings) != kind.recipient(settings)):
        saved.secret = ""
        notes.append("The address changed, so the saved credential was forgotten. Enter it again if it is needed.")
    saved.kind, saved.settings, saved.by_operator = kind.kind, settings, by_operator
    try:
        with transaction.atomic():
            saved.save()
    except IntegrityError:
        raise Refused(f"The name '{saved.name}' is taken.") from None
    return notes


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
