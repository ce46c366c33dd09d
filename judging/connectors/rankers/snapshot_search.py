"""What the engines that search a snapshot share: which fields are searched, and which documents a reader may see."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from django import forms

from judging.connectors.rankers import placeholders
from judging.connectors.rankers.base import Engine, Frozen, Request
from judging.connectors.rankers.fields import PairsField, WeightsField
from workbench.errors import Refused

OWN_FIELDS = ("title", "text")
KEPT_INDEXES = 4
SNIPPET_WORDS = 24


class SnapshotSettings(forms.Form):
    weights = WeightsField(
        required=False,
        initial={"title": 1.0, "text": 1.0},
        help_text="Such as title=5, text=1. Either weighs 1 if left out. Name another field to search that too.",
    )
    restrict = PairsField(
        label="Restrict by reader conditions",
        required=False,
        help_text="Such as version={{version}}: search only the documents whose field has that value, or none.",
    )

    def clean_weights(self) -> dict[str, float]:
        weights = dict.fromkeys(OWN_FIELDS, 1.0) | self.cleaned_data["weights"]
        if not any(weights.values()):
            raise forms.ValidationError("At least one weight must be above 0.")
        return weights


class SnapshotEngine(Engine):
    searches_snapshot = True
    has_weights = True

    def other_fields(self, snapshot: Frozen) -> list[str]:
        """The corpus's fields that are searched besides the title and the text."""
        others = sorted(self.settings["weights"].keys() - set(OWN_FIELDS))
        for setting, names, own in (("weights", others, OWN_FIELDS), ("restrict", self.settings["restrict"], ())):
            for name in sorted(set(names) - set(snapshot.field_names)):
                known = ", ".join([*own, *snapshot.field_names]) or "none"
                raise Refused(f"{setting}: The snapshot has no field '{name}'. It has {known}.")
        return others

    def restriction(self, request: Request) -> dict[str, list[str]]:
        """The values that each restricted field may have."""
        wanted = placeholders.filled(self.settings["restrict"], request)
        return {name: _texts(value) for name, value in wanted.items()}

    def notes(self, request: Request) -> list[str]:
        return placeholders.unused(placeholders.names_in(self.settings["restrict"]), request)


def index_name(made_from: Mapping[str, Any]) -> str:
    return hashlib.sha256(json.dumps(made_from, sort_keys=True).encode()).hexdigest()[:32]


def _texts(value: Any) -> list[str]:
    return [placeholders.as_text(each) for each in (value if isinstance(value, list) else [value])]
