"""Small pieces of English for messages."""

from collections.abc import Iterable


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some(names: Iterable[object], most: int = 5) -> str:
    """Quote the first few names and count the rest."""
    listed = list(names)
    shown = ", ".join(f"'{str(name)[:80]}'" for name in listed[:most])
    return f"{shown} and {len(listed) - most:,} more" if len(listed) > most else shown
