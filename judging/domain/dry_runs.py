"""Finding out what an operation would do, by doing it and taking it back."""

from collections.abc import Callable

from django.db import transaction

from judging.domain.outcome import Outcome


def dry_run(operation: Callable[[], Outcome]) -> Outcome:
    with transaction.atomic():
        outcome = operation()
        transaction.set_rollback(True)
    return outcome


def perform(operation: Callable[[], Outcome], *, dry: bool) -> Outcome:
    if not dry:
        return operation()
    outcome = dry_run(operation)
    return Outcome(
        f"A dry run stores nothing. The real one would give: {outcome.summary}", outcome.notes, changed=False
    )
