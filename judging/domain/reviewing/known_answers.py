"""Finding an answer in the snapshot that no ranker found, and having it judged."""

from dataclasses import dataclass

from judging.domain.content.contents import newest_snapshot
from judging.domain.content.destinations import Resolver
from judging.domain.content.pages import Page
from judging.domain.content.searching import Match, matches, search
from judging.domain.locking import locked
from judging.domain.reviewing.items import synchronise
from judging.formats.records import Hit
from judging.models import Task
from workbench.accounts.models import Project
from workbench.errors import Refused

MOST_FOUND, MOST_SECTIONS = 20, 200


@dataclass(frozen=True)
class Found:
    doc: str
    title: str
    excerpt: str
    sections: list[tuple[str, str]]  # Anchor and heading.


def search_snapshot(project: Project, text: str) -> list[Found]:
    """The first documents of the newest snapshot that hold every word."""
    if not (text.strip() and (snapshot := newest_snapshot(project))):
        return []
    return [_found(project, match) for match in matches(list(search(snapshot, text)[:MOST_FOUND]), text)]


def _found(project: Project, match: Match) -> Found:
    document = match.document
    sections = Page(document.html).headings(MOST_SECTIONS) if not project.ignore_anchors and document.html else []
    return Found(document.doc, document.title or document.doc, match.excerpt, sections)


def add_known_answer(task: Task, hit: Hit, by: str) -> None:
    """Whether a ranker also returned it makes no difference to what the editor is told."""
    project = task.project
    with locked(project):
        resolver = Resolver(project, newest_snapshot(project))
        place = resolver.place(hit)
        if resolver.lacking([place]):
            raise Refused(f"The snapshot has no document '{place.doc}'.")
        destination = resolver.destinations({hit: place})[hit]
        if not task.known_answers.exclude(by="").filter(destination=destination).exists():
            task.known_answers.create(destination_id=destination, by=by)
        synchronise(project, [project.tasks.get(pk=task.pk)])
