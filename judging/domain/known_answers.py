"""Finding an answer in the snapshot that no ranker found, and having it judged."""

from dataclasses import dataclass

from django.db.models import Q

from judging.domain.contents import newest_snapshot
from judging.domain.destinations import Resolver
from judging.domain.items import synchronise
from judging.domain.locking import locked
from judging.domain.pages import Page
from judging.formats.records import Hit
from judging.models import Document, Task
from workbench.accounts.models import Project
from workbench.errors import Refused

MOST_FOUND, MOST_WORDS, MOST_SECTIONS, EXCERPT = 20, 8, 200, 240


@dataclass(frozen=True)
class Found:
    doc: str
    title: str
    excerpt: str
    sections: list[tuple[str, str]]  # Anchor and heading.


def search_snapshot(project: Project, text: str) -> list[Found]:
    """Documents that hold every word. Those with the words in their title or ID come first."""
    snapshot, words = newest_snapshot(project), text.split()[:MOST_WORDS]
    if not snapshot or not words:
        return []
    documents = Document.objects.filter(entries__snapshot=snapshot).order_by("entries__doc")
    named = Q(*(Q(title__icontains=word) | Q(doc__icontains=word) for word in words))
    anywhere = Q(*(Q(title__icontains=word) | Q(text__icontains=word) | Q(fields__icontains=word) for word in words))
    found = list(documents.filter(named)[:MOST_FOUND])
    found += documents.filter(anywhere).exclude(named)[: MOST_FOUND - len(found)]
    return [_found(project, document, words[0]) for document in found]


def _found(project: Project, document: Document, word: str) -> Found:
    start = max(document.text.lower().find(word.lower()) - EXCERPT // 3, 0)
    excerpt = "…" * bool(start) + document.text[start : start + EXCERPT] + "…" * (len(document.text) > start + EXCERPT)
    sections = Page(document.html).headings(MOST_SECTIONS) if document.html and not project.ignore_anchors else []
    return Found(document.doc, document.title or document.doc, excerpt, sections)


def add_known_answer(task: Task, hit: Hit, by: str) -> None:
    """Whether a ranker also returned it makes no difference to what the editor is told."""
    project = task.project
    with locked(project):
        resolver = Resolver(project, newest_snapshot(project))
        place = resolver.place(hit)
        if resolver.lacking([place]):
            raise Refused(f"The snapshot has no document '{place.doc}'.")
        destination = resolver.destinations({hit: place})[hit]
        if not task.known_answers.filter(destination=destination).exists():
            task.known_answers.create(destination_id=destination, by=by)
        synchronise(project, [project.tasks.get(pk=task.pk)])
