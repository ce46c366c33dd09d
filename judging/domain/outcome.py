"""What an operation tells the person who asked for it."""

from dataclasses import dataclass, field


@dataclass
class Outcome:
    summary: str
    notes: list[str] = field(default_factory=list)
    changed: bool = True
