"""What rankers, sources and the model endpoint share: checked settings, and a credential that is kept apart."""

import json
from base64 import b64encode
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, ClassVar, Self
from urllib.parse import quote, urlsplit

from django import forms

from workbench.errors import Refused
from workbench.reach import Reach

if TYPE_CHECKING:
    from workbench.outbound import Reply


class Connector:
    """Use one in a `with` block. It knows no model."""

    kind: ClassVar[str]  # Its name in a file.
    label: ClassVar[str]
    about: ClassVar[str]  # A sentence for whoever is choosing.
    # A field's name is its key in a file, and its `initial` is the default. Cleaned values must be JSON.
    Settings: ClassVar[type[forms.Form]]
    secret_label: ClassVar[str] = ""  # What the credential is called, if it takes one.
    operator_only: ClassVar[bool] = False  # It can be set up and run only from the command line.

    def __init__(self, settings: dict[str, Any], secret: str, reach: Reach) -> None:
        self.settings, self.secret, self.reach = settings, secret, reach
        self.resources = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.resources.close()

    @classmethod
    def recipient(cls, settings: Mapping[str, Any]) -> str:
        """Whom the credential is sent to. When a change of settings changes this, the credential is forgotten."""
        return "://".join(urlsplit(settings.get("url", ""))[:2]).lower()

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """Settings from a file, with the defaults filled in."""
        fields = cls.Settings.base_fields
        for key in given.keys() - fields.keys():
            close = get_close_matches(key, fields, 1)
            hint = f"Did you mean {close[0]}?" if close else f"Its settings are {', '.join(fields)}."
            raise Refused(f"{cls.label} has no setting '{key}'. {hint}")
        form = cls.Settings({name: field.initial for name, field in fields.items()} | dict(given))
        for name, problems in form.errors.items():
            raise Refused(f"{name}: {problems[0]}" if name in fields else str(problems[0]))
        return form.cleaned_data

    def authorization(self, scheme: str) -> dict[str, str]:
        """The header for the credential, if there is one. `scheme` is for one that is not a user name and password."""
        basic = f"Basic {b64encode(self.secret.encode()).decode()}"
        return {"Authorization": basic if ":" in self.secret else f"{scheme} {self.secret}"} if self.secret else {}

    def quotable(self, reply: "Reply") -> "Reply":
        """An error quotes the start of a failed reply, and could end halfway through the credential."""
        if reply.status < 300:
            return reply
        return replace(reply, body=self.without_secret(reply.body.decode(errors="replace")).encode())

    def without_secret(self, text: str) -> str:
        """A reply or an error may quote the credential that it was sent."""
        spellings = {
            spelling
            for part in (self.secret, self.secret.partition(":")[2])
            if len(part) > 3
            for spelling in (part, b64encode(part.encode()).decode(), quote(part, safe=""), json.dumps(part)[1:-1])
        }
        for spelling in sorted(spellings, key=len, reverse=True):
            text = text.replace(spelling, "[hidden]")
        return text


class DatabaseConnector(Connector):
    """Its `url` is a PostgreSQL server's."""

    @classmethod
    def recipient(cls, settings: Mapping[str, Any]) -> str:
        from workbench.foreign_database import recipient

        return recipient(settings.get("url", ""))
