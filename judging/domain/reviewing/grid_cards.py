"""A task's items in short, for grading side by side. A tile holds at most a card and one's own answer."""

import hashlib
from dataclasses import dataclass

from judging.domain.content.contents import shown_fields
from judging.domain.content.display import Body, body_of
from judging.domain.reviewing import queue
from judging.domain.reviewing.cards import live_url, title_of
from judging.domain.reviewing.ledger import Ledger
from judging.models import Content, Item, Judgment, Reviewer, State, Task

MOST_TILES = 100  # Of those still to grade, and as many again of those graded.
EXCERPT = 6000  # Characters, with the markup.


@dataclass(frozen=True)
class Tile:
    key: str
    title: str
    place: str
    live_url: str
    fields: dict[str, str]
    body: Body | None
    anchor_is_missing: bool
    stale: bool
    gone: bool
    own: Judgment | None
    own_flag_stands: bool


def tiles_of(reviewer: Reviewer, task: Task) -> list[Tile]:
    """What the reviewer can claim of the task and what they have answered, in an order that grading does not change."""
    queue.claim_task(reviewer, task, MOST_TILES)
    answered = reviewer.judgments.filter(queue.ANSWERED, item__task=task, item__queued=True).order_by("-id")
    chosen = {*queue.held_by(reviewer).filter(task=task).values_list("pk", flat=True)}
    chosen.update(answered.values_list("item", flat=True)[:MOST_TILES])
    items = list(Item.objects.filter(pk__in=chosen).select_related("destination", "document"))
    items.sort(key=lambda item: hashlib.blake2b(f"{reviewer.name} {item.key}".encode()).digest())
    ledger, tiles = Ledger.around(items), []
    for item in items:
        destination, document = item.destination, item.document
        body = body_of(document, destination.anchor, reviewer.project.image_hosts, most=EXCERPT) if document else None
        own = ledger.current(item, reviewer.pk)
        tiles.append(
            Tile(
                key=item.key,
                title=title_of(destination, document),
                place=str(destination),
                live_url=live_url(reviewer.project, destination, document),
                fields=shown_fields(reviewer.project, document) if document else {},
                body=body,
                anchor_is_missing=bool(body and destination.anchor and not body.has_anchor),
                stale=item.state == State.STALE,
                gone=item.digest == Content.GONE,
                own=own if own and own.answers else None,
                own_flag_stands=own in ledger.flags(item),
            )
        )
    return tiles
