"""Form fields for engines' settings. Each takes what a browser sends and what a TOML file gives."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from django import forms

from judging.connectors.rankers import placeholders
from workbench.errors import Refused
from workbench.forms import TextField

_CREDENTIAL = re.compile(r"(x-)?([a-z]+-)?(api[-_]?key|access[-_]token|password)|(proxy-)?authorization|cookie", re.I)


@contextmanager
def as_invalid() -> Iterator[None]:
    """Make a refusal the error of the field that is being cleaned."""
    try:
        yield
    except Refused as error:
        raise forms.ValidationError(str(error)) from None


def refuse_credentials(names: Any) -> None:
    """Settings are shown and exported."""
    for name in filter(_CREDENTIAL.fullmatch, names):
        raise forms.ValidationError(f"Take '{name}' out, and give it as the credential, which is kept hidden.")


class AddressField(forms.CharField):
    """An HTTP address. A `template` may have parameters, and placeholders after its host."""

    def __init__(self, *, template: bool = False, **options: Any) -> None:
        super().__init__(max_length=2000, widget=forms.TextInput({"inputmode": "url"}), **options)
        self.template = template

    def clean(self, value: Any) -> str:
        if not (url := super().clean(value)):
            return ""
        try:
            parts = urlsplit(url)
            if "{" in parts.netloc:
                raise forms.ValidationError("A placeholder cannot be part of the host. Put it after a / or a ?.")
            if "@" in parts.netloc:
                raise forms.ValidationError(
                    "Take the user name and password out of the address, and give them as the credential."
                )
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
        except ValueError:
            valid = False
        if not valid or "#" in url:
            raise forms.ValidationError("Enter an address that starts with http:// or https:// and has no #.")
        if not self.template:
            if "?" in url or "{" in url:
                raise forms.ValidationError("Enter the server's address alone, with no parameters or placeholders.")
            return url.rstrip("/")
        refuse_credentials(dict(parse_qsl(parts.query)))
        with as_invalid():
            placeholders.check(url)
        return url


class DatabaseField(forms.CharField):
    def clean(self, value: Any) -> str:
        from workbench.foreign_database import address

        with as_invalid():
            if (url := super().clean(value)) and address(url).user:
                raise Refused("Take the user name out of the address. It goes in 'user'; a password is the credential.")
        return url


class TemplateField(TextField):
    """A JSON object whose texts may hold placeholders."""

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return json.dumps(value, indent=2, ensure_ascii=False) if value else ""
        return value

    def clean(self, value: Any) -> dict[str, Any]:
        try:
            if isinstance(value, str) or value is None:
                value = json.loads(super().clean(value) or "{}")
            written = json.dumps(value, allow_nan=False)
        except json.JSONDecodeError as error:
            hint = ' A placeholder goes inside quotes, as in "{{depth}}".' if "{{" in value else ""
            problem = f"This is not JSON at line {error.lineno}, column {error.colno}: {error.msg}.{hint}"
            raise forms.ValidationError(problem) from None
        except (TypeError, ValueError, RecursionError):
            raise forms.ValidationError("This holds something that JSON cannot, such as a date or NaN.") from None
        if not isinstance(value, dict):
            raise forms.ValidationError('Enter a JSON object, such as {"name": "value"}.')
        if re.search(r"(?<!\\)\\u0000", written):
            raise forms.ValidationError("Null characters are not allowed.")
        refuse_credentials(value)
        with as_invalid():
            placeholders.check(value)
        return value


class PairsField(forms.CharField):
    """A table of names and texts, typed as `a=1, b=2`."""

    example = "version={{version}}"

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return ", ".join(
                f"{name}={str(each).removesuffix('.0') if isinstance(each, float) else each}"
                for name, each in value.items()
            )
        return value

    def clean(self, value: Any) -> dict[str, Any]:
        if isinstance(value, dict):
            return {name: self.cleaned(name, each) for name, each in value.items()}
        pairs: dict[str, Any] = {}
        for pair in filter(str.strip, re.split(r"[,\n](?![^{]*\}\})", super().clean(value))):
            name, _, each = (part.strip() for part in pair.partition("="))
            if not (name and each):
                raise forms.ValidationError(f"'{pair.strip()}' should look like {self.example}.")
            if name in pairs:
                raise forms.ValidationError(f"'{name}' is given twice.")
            pairs[name] = self.cleaned(name, each)
        return pairs

    def cleaned(self, name: str, value: Any) -> Any:
        if not isinstance(value, str):
            raise forms.ValidationError(f"The value of '{name}' must be text.")
        with as_invalid():
            placeholders.check(value)
        return value


class WeightsField(PairsField):
    example = "title=5"
    MOST = 1_000_000

    def __init__(self, **options: Any) -> None:
        super().__init__(label="Field weights", **options)

    def clean(self, value: Any) -> dict[str, Any]:
        weights = super().clean(value)
        if self.required and not weights:
            raise forms.ValidationError(f"Name at least one field, as in {self.example}.")
        return weights

    def cleaned(self, name: str, value: Any) -> float:
        try:
            weight = math.nan if isinstance(value, bool) else float(value)
        except (TypeError, ValueError, OverflowError):
            weight = math.nan
        if not 0 <= weight <= self.MOST:
            raise forms.ValidationError(
                f"The weight of '{name}' must be a number from 0 to {self.MOST:,}, not {value}."
            )
        return weight


def name_field(label: str, help_text: str, initial: str = "") -> forms.CharField:
    """Optional text."""
    return forms.CharField(label=label, help_text=help_text, initial=initial, required=False, max_length=500)


def timeout_field() -> forms.FloatField:
    return forms.FloatField(
        label="Time limit", help_text="Seconds for one query.", initial=30, min_value=0.1, max_value=300
    )
