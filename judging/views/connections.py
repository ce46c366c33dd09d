"""The form for a ranker's or a source's settings."""

from typing import Any

from django import forms

from judging.connectors.base import Connector
from judging.domain import connections
from judging.models.connection import Connection


def connection_form(saved: Connection, kind: type[Connector], data: Any) -> forms.Form:
    """The kind's own settings, between a name and a credential that is never sent back."""
    form = kind.Settings(data, initial=(saved.settings or {}) | {"name": saved.name})
    form.fields = {"name": forms.CharField(max_length=connections.LONGEST_NAME), **form.fields}
    if kind.secret_label:
        kept = "One is saved. Leave this blank to keep it. " * bool(saved.secret)
        form.fields["secret"] = forms.CharField(
            label=kind.secret_label,
            required=False,
            max_length=10_000,
            widget=forms.PasswordInput({"autocomplete": "new-password"}),
            help_text=f"{kept}It is sent only to this address, and never shown or exported.",
        )
    if saved.secret:
        form.fields["forget_secret"] = forms.BooleanField(label="Forget the saved credential", required=False)
    return form


def entered(kind: type[Connector], form: forms.Form) -> tuple[dict[str, Any], str | None]:
    """A valid form's settings, and its credential: None to keep the saved one."""
    data = form.cleaned_data
    secret = data.get("secret") or ("" if data.get("forget_secret") else None)
    return {name: data[name] for name in kind.Settings.base_fields}, secret


def save_form(saved: Connection, kind: type[Connector], form: forms.Form) -> list[str]:
    saved.name = form.cleaned_data["name"]
    return connections.save(saved, kind, *entered(kind, form))
