"""What a log's queries and results stand for in the project."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress

from judging.domain.content.addresses import is_web_url
from judging.domain.content.contents import newest_snapshot
from judging.domain.content.destinations import Resolver
from judging.domain.content.places import LONGEST_ANCHOR, LONGEST_ID, Place
from judging.domain.reviewing.shared_tasks import shared_tasks
from judging.formats.records import Hit, fold_query
from judging.models import Destination, Item, LoggedQuery, Task
from workbench import bulk
from workbench.accounts.models import Project
from workbench.errors import BadFile
from workbench.rows import AMONG_AT_ONCE, Among


def open_tasks(project: Project) -> list[Task]:
    """The pack less its holdout. A reveal opens nothing here: it is for one comparison, and traffic is in none."""
    return [task for task in shared_tasks(project) if not (task.retired or task.holdout)]


def tasks_by_query(project: Project, tasks: Iterable[Task]) -> dict[int, list[Task]]:
    """For each logged query, the tasks that have it. A log does not tell readers apart, so there may be several."""
    by_text = defaultdict(list)
    for task in tasks:
        for folded in {fold_query(query) for query in task.queries}:
            by_text[folded].append(task)
    found: dict[int, list[Task]] = {}
    for batch in bulk.batches(by_text, AMONG_AT_ONCE):
        rows = LoggedQuery.objects.filter(Among("folded", batch), project=project).values_list("pk", "folded")
        found |= {pk: by_text[folded] for pk, folded in rows}
    return found


def grades_at(
    project: Project, tasks: Iterable[int], places: Iterable[Place], **conditions: object
) -> dict[tuple[int, str, str], tuple[int, int]]:
    """The grade in force and the item of each task, document and anchor that has one."""
    named = Destination.objects.filter(Among("doc", {place.doc for place in places}), project=project)
    where = {pk: (doc, anchor) for pk, doc, anchor in named.values_list("pk", "doc", "anchor")}
    items = Item.objects.filter(Among("task", tasks), current=True, **conditions)
    # Given both lists, SQLite would try every task with every destination.
    rows = (row for row in items.values_list("task", "destination", "grade", "pk") if row[1] in where)
    return {(task, *where[each]): (grade, pk) for task, each, grade, pk in rows if grade is not None}


def places_of(project: Project, names: Collection[str]) -> dict[str, Place]:
    """Where each result leads, given by its ID or its URL. One that is too long or ambiguous is left out."""
    resolver, places = Resolver(project, newest_snapshot(project)), {}
    addresses = {name for name in names if is_web_url(name) or name.startswith("/")}
    # An ID may look like a URL, and is then still exact text.
    if resolver.snapshot:
        addresses = resolver.lacking(Place(name, "") for name in addresses)
    else:
        known = Destination.objects.filter(Among("doc", addresses), project=project, by_address=False)
        addresses -= set(known.values_list("doc", flat=True))
    hits = {name: Hit("", name) if name in addresses else Hit(name) for name in names}
    # A log has no column for an anchor, so it may follow the ID of a document that the snapshot holds.
    cut = {name: Place(*name.rpartition("#")[::2]) for name in hits.keys() - addresses if "#" in name}
    unknown = resolver.lacking([*cut.values(), *(Place(name, "") for name in cut)])
    for name, (doc, anchor, *_) in cut.items():
        if name in unknown and doc not in unknown:
            hits[name] = Hit(doc, anchor=anchor)
    for name, hit in hits.items():
        with suppress(BadFile):
            place = resolver.place(hit)
            if 0 < len(place.doc.encode()) <= LONGEST_ID and len(place.anchor.encode()) <= LONGEST_ANCHOR:
                places[name] = place
    return places
