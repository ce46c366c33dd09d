"""Pointing out graded IDs that match nothing, which usually means that two files name documents differently."""

from collections.abc import Collection

from judging.domain.content.destinations import Resolver
from judging.domain.content.places import Place
from judging.formats.packed import unpack_list
from judging.models import RankedList
from workbench.accounts.models import Project
from workbench.wording import count, some

MIX_UP = "The IDs may be of different kinds."


def among_grades(resolver: Resolver, places: Collection[Place]) -> list[str]:
    """Against the snapshot, or with none, against the runs."""
    docs = {place.doc for place in places}
    if resolver.snapshot:
        lacking, lacks = resolver.lacking(places), f"Snapshot '{resolver.snapshot.name}' lacks"
    elif resolver.project.runs.exists():
        lacking, lacks = docs - _returned(resolver.project), "The runs lack"
    else:
        return []
    note = f"{lacks} {count(len(lacking), 'graded document')}: {some(sorted(lacking))}."
    return [f"{note} That is all of them. {MIX_UP}" if lacking == docs else note] if lacking else []


def among_results(project: Project, places: Collection[Place]) -> list[str]:
    """For a run in a project with no snapshot."""
    graded = project.items.filter(grade__isnull=False).values_list("destination__doc", flat=True).distinct()
    docs = {place.doc for place in places}
    if not docs or not (known := set(graded)) or docs & known:
        return []
    return [f"None of its results ({some(sorted(docs), 3)}) is a graded document ({some(sorted(known), 3)}). {MIX_UP}"]


def _returned(project: Project) -> set[str]:
    returned: set[int] = set()
    for packed in RankedList.objects.filter(run__project=project).values_list("destinations", flat=True).iterator():
        returned.update(unpack_list(bytes(packed)))
    return {doc for pk, doc in project.destination_set.values_list("pk", "doc").iterator(5000) if pk in returned}
