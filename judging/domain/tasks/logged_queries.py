"""Reading a project's logged queries as the stuff of tasks. Spellings that fold alike are one query."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import fsum
from pathlib import PurePath

from django.db.models import Count, QuerySet, Sum

from judging.formats.logs.masking import EMAIL, KEY
from judging.formats.records import fold_query
from judging.models import LoggedQuery, Task
from workbench.accounts.models import Project
from workbench.rows import Among

Totals = tuple[str, float, float]  # A folded query, its searches, and those that found nothing.
LONGEST = 200  # A longer query was pasted in, and nobody will type it again.
# A database adds fractions in any order, so sums are rounded.
DECIMALS = 6
_GARBLED = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffd]")
_NO_QUERY = re.compile(r"https?://\S+|\((?:not set|not provided|other)\)|\[object object\]|[\W_]*")


@dataclass(frozen=True)
class Spelling:
    text: str
    folded: str
    searches: float


def is_junk(folded: str) -> bool:
    """Masked, garbled, pasted, a bare address, only punctuation, or an analytics tool's placeholder."""
    masked = EMAIL in folded or KEY in folded
    return masked or len(folded) > LONGEST or bool(_GARBLED.search(folded) or _NO_QUERY.fullmatch(folded))


def owners(tasks: Iterable[Task]) -> dict[str, Task]:
    """The task that has each folded query. Of several, it is the oldest that is not retired."""
    last_wins = sorted(tasks, key=lambda task: (task.retired, task.pk), reverse=True)
    return {fold_query(query): task for task in last_wins for query in task.queries}


def all_searches(project: Project) -> float:
    return searches_of(project.logged_queries.all())


def searches_of(rows: QuerySet[LoggedQuery]) -> float:
    return round(rows.aggregate(all=Sum("searches"))["all"] or 0.0, DECIMALS)


def totals_of(rows: QuerySet[LoggedQuery]) -> Iterator[Totals]:
    """Streams each query once. SQLite would take several times as long to group them, jumping about in the table."""
    several = rows.values("folded").annotate(spellings=Count("*")).filter(spellings__gt=1)
    parts: dict[str, list[Totals]] = {folded: [] for folded in several.values_list("folded", flat=True)}
    for row in rows.order_by("id").values_list("folded", "searches", "empty").iterator(20_000):
        if row[0] in parts:
            parts[row[0]].append(row)
        else:
            yield row
    for folded, spellings in parts.items():
        yield folded, fsum(row[1] for row in spellings), fsum(row[2] for row in spellings)


def spellings_of(project: Project, folded: Iterable[str]) -> dict[str, list[Spelling]]:
    """Each of these queries' spellings, the most searched first. A query that no log has gets an empty list."""
    found = defaultdict(list)
    for spelling in _in_order(project.logged_queries.filter(Among("folded", set(folded)))):
        found[spelling.folded].append(spelling)
    return found


def most_searched(rows: QuerySet[LoggedQuery], many: int) -> list[Spelling]:
    """Up to `many` spellings. Those tied at the cut are all left out, since databases would break the tie apart."""
    cut = rows.order_by("-searches").values_list("searches", flat=True)[many : many + 1]
    return _in_order(rows.filter(searches__gt=cut[0]) if list(cut) else rows)


def _in_order(rows: QuerySet[LoggedQuery]) -> list[Spelling]:
    found = [Spelling(*row) for row in rows.values_list("text", "folded", "searches")]
    return sorted(found, key=lambda spelling: (-spelling.searches, spelling.text))


def volume_of(queries: Iterable[str], spellings: dict[str, list[Spelling]]) -> float:
    folded = set(map(fold_query, queries))
    return round(fsum(spelling.searches for each in folded for spelling in spellings[each]), DECIMALS)


def log_names(project: Project) -> list[str]:
    return [PurePath(name).name for name in project.logs.values_list("source__file_name", flat=True)]


def search_logged(
    project: Project, words: str, *, without: Iterable[str] = (), empty: bool = False
) -> QuerySet[LoggedQuery]:
    """The spellings that hold every word, the most searched first; with `empty`, those that found nothing."""
    rows = project.logged_queries.all()
    if folded := list(without):
        rows = rows.exclude(Among("folded", folded))
    for word in fold_query(words).split()[:20]:
        rows = rows.filter(folded__contains=word)
    return rows.filter(empty__gt=0).order_by("-empty", "id") if empty else rows.order_by("-searches", "id")
