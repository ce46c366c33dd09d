"""All that a reviewer is shown of an item. A card has no field for a ranker, a rank, a score or anyone's grade."""

from dataclasses import dataclass
from urllib.parse import quote

from judging.domain.content.addresses import is_web_url
from judging.domain.content.changes import Change, changes_since_graded
from judging.domain.content.contents import shown_fields
from judging.domain.content.display import Body, body_of
from judging.domain.content.texts import short_title
from judging.models import Content, Destination, Document, Item, State, Task
from workbench.accounts.models import Project


@dataclass(frozen=True)
class Brief:
    """A task without its marks."""

    id: int
    case_id: str
    queries: list[str]
    acceptance: str
    reader: dict[str, str]


@dataclass(frozen=True)
class Card:
    key: str
    task: Brief
    title: str
    place: str
    anchor: str
    live_url: str
    fields: dict[str, str]
    body: Body | None  # None when no snapshot holds the document.
    gone: bool
    changes: list[Change]


def brief_of(task: Task) -> Brief:
    return Brief(task.pk, task.case_id, task.queries, task.acceptance, task.reader)


def card_of(project: Project, item: Item) -> Card:
    destination, document = item.destination, item.document
    return Card(
        key=item.key,
        task=brief_of(item.task),
        title=title_of(destination, _last_known(item) if item.digest == Content.GONE else document),
        place=str(destination),
        anchor=destination.anchor,
        live_url=live_url(project, destination, document),
        fields=shown_fields(project, document) if document else {},
        body=body_of(document, destination.anchor, project.image_hosts) if document else None,
        gone=item.digest == Content.GONE,
        changes=changes_since_graded(project, item) if item.state == State.STALE else [],
    )


def _last_known(item: Item) -> Document | None:
    graded = Item.objects.filter(task=item.task_id, destination=item.destination_id).values("document")
    return Document.objects.filter(pk__in=graded).only("title", "own_title").last()


def title_of(destination: Destination, document: Document | None) -> str:
    return (short_title(document.title, document.own_title) if document else destination.title) or destination.doc


def live_url(project: Project, destination: Destination, document: Document | None) -> str:
    own = (document.url if document else "", destination.url, destination.doc)
    templated = project.link_template.replace("{id}", quote(destination.doc))
    url = next((each for each in (*own, templated) if is_web_url(each)), "")
    if url and destination.anchor:
        page, _, fragment = url.partition("#")
        route = f"#{fragment.partition('#')[0]}" if fragment.startswith(("/", "!")) else ""
        return f"{page}{route}#{quote(destination.anchor)}"
    return url
