"""Where readers' clicks contradict the grades in force. It is a reason to look again, and changes nothing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Sum

from evaluation.domain.evidence.log_matching import grades_at, open_tasks, places_of, tasks_by_query
from judging.domain.reviewing.queue import expose
from judging.models import Item, Preference, Reviewer, Task, Traffic
from workbench.accounts.models import Project
from workbench.rows import Among

# Readers click at random too. A preference counts once it is this frequent, is this share of the task's searches
# with a click, and outnumbers the opposite one by this factor.
LEAST_TIMES, LEAST_SHARE, LEAST_LEAD = 5, 0.1, 2


@dataclass(frozen=True)
class Contradiction:
    """Only leads see it: what readers passed over stood above what they chose, so it tells the live order."""

    task: Task
    chosen: int  # An item, graded lower than the other.
    passed: int
    times: int
    opposite: int
    shared: bool  # Another task has one of these queries, so the clicks may be its readers'.


def contradictions(project: Project, task: Task | None = None) -> list[Contradiction]:
    """The most frequent first. Those of holdout tasks are never among them."""
    matched = tasks_by_query(project, open_tasks(project))
    matched = {query: tasks for query, tasks in matched.items() if task is None or task in tasks}
    stated = Preference.objects.filter(Among("query", matched))
    rows = list(stated.values_list("query", "clicked", "skipped").annotate(Sum("times"))) if matched else []
    if not rows:
        return []
    places = places_of(project, {name for row in rows for name in row[1:3]})
    queries = {row[0] for row in rows}
    tasks = {each.pk: each for query in queries for each in matched[query] if task in (None, each)}
    items = grades_at(project, tasks, places.values())
    times: Counter[tuple[int, tuple[int, int], tuple[int, int]]] = Counter()
    for query, clicked, skipped, number in rows:
        for each in matched[query] if clicked in places and skipped in places else []:
            chosen, passed = items.get((each.id, *places[clicked][:2])), items.get((each.id, *places[skipped][:2]))
            if chosen and passed and chosen[0] != passed[0]:
                times[each.id, chosen, passed] += number
    shared = {each.pk for query in queries if len(matched[query]) > 1 for each in matched[query]}
    found = [
        Contradiction(tasks[pk], chosen[1], passed[1], number, times[pk, passed, chosen], pk in shared)
        for (pk, chosen, passed), number in times.items()
        if chosen < passed and number >= max(LEAST_TIMES, LEAST_LEAD * times[pk, passed, chosen])
    ]
    clicks = _searches_with_a_click(project, matched, {each.task for each in found})
    frequent = (each for each in found if each.times / max(clicks[each.task], 1) >= LEAST_SHARE)
    return sorted(frequent, key=lambda each: (-each.times, each.task.pk, each.chosen, each.passed))


def _searches_with_a_click(project: Project, matched: dict[int, list[Task]], tasks: set[Task]) -> Counter[Task]:
    """Only in logs that say what was passed over."""
    queries = [query for query, sharing in matched.items() if tasks.intersection(sharing)]
    telling = {log.pk for log in project.logs.all() if log.preferences.exists()}
    clicks: Counter[Task] = Counter()
    rows = Traffic.objects.filter(Among("query", queries)).values_list("query", "log").annotate(Sum("clicked"))
    for query, log, clicked in rows if queries else []:
        clicks.update(dict.fromkeys(matched[query] if log in telling else [], clicked))
    return clicks


def shown_to(lead: Reviewer | None, found: Sequence[Contradiction]) -> list[dict]:
    """With their items. The lead sees the grades, and so is no longer offered those items."""
    ids = {pk for each in found for pk in (each.chosen, each.passed)}
    rows = Item.objects.select_related("destination", "document").defer("document__text", "document__html")
    items = rows.in_bulk(ids)
    if lead:
        expose(lead, ids)
    return [vars(each) | {"chosen": items[each.chosen], "passed": items[each.passed]} for each in found]


def described(row: dict) -> dict:
    def result(item: Item) -> dict:
        return {"key": item.key, "doc": item.destination.doc, "anchor": item.destination.anchor, "grade": item.grade}

    return row | {"task": row["task"].case_id, "chosen": result(row["chosen"]), "passed": result(row["passed"])}
