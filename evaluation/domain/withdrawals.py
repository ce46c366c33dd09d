"""Withdrawing an import, unless the record of a release rests on it."""

from django.db.models import Q

from judging.domain.imports import withdrawing
from judging.domain.locking import locked
from judging.domain.outcome import Outcome
from workbench.accounts.models import Project
from workbench.errors import Refused


def withdraw_import(project: Project, number: int, by: str = "") -> Outcome:
    with locked(project):
        if not (imported := project.imports.filter(pk=number).first()):
            raise Refused(f"There is no import {number} in this project.")
        made = withdrawing.made_by(imported)
        uses = (
            Q(baseline__in=made["runs"]) | Q(candidate__in=made["runs"]) | Q(baseline__snapshot__in=made["snapshots"])
        )
        if project.comparisons.filter(uses).filter(Q(decisions__isnull=False) | Q(reveals__isnull=False)).exists():
            raise Refused("A signed decision or a reveal of the holdout rests on this import, so it stays.")
        return withdrawing.withdraw(imported, by)
