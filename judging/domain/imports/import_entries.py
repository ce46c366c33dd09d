"""What the audit log says of an import and of its withdrawal."""

from judging.domain.outcome import Outcome
from judging.models import Import
from workbench.accounts import audit


def note_import(imported: Import, summary: str) -> None:
    audit.note(
        imported.project, imported.by, "import", f"Imported {imported.file_name} as import {imported.pk}. {summary}"
    )


def withdrawn(imported: Import, by: str, summary: str, notes: list[str]) -> Outcome:
    """Log the withdrawal, and say the same to whoever asked for it."""
    audit.note(imported.project, by, "withdrawal", f"Withdrew import {imported.pk}, {imported.file_name}: {summary}.")
    return Outcome(f"Withdrew {imported.file_name}: {summary}.", notes)
