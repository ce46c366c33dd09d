"""Two rankers' settings beside each other."""

import json
from typing import Any


def settings_side_by_side(baseline: dict[str, Any], candidate: dict[str, Any]) -> list[dict[str, Any]]:
    """A row for each setting that either has, those that differ first. A nested one is named like `weights.title`."""
    old, new = _flat(baseline), _flat(candidate)
    rows = [
        {
            "setting": name,
            "baseline": old.get(name),
            "candidate": new.get(name),
            "differs": old.get(name) != new.get(name),
        }
        for name in sorted(old | new)
    ]
    return sorted(rows, key=lambda row: not row["differs"])


def _flat(settings: dict[str, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for name, value in settings.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{name}.")
        elif value not in ("", None, []):
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)
            flat[prefix + name] = text.removesuffix(".0") if isinstance(value, float) else text
    return flat
