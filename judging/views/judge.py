"""The judging page. It works as a plain form; its script keeps cards in hand and saves through `exchange`."""

from collections.abc import Callable, Collection
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from judging.domain.reviewing import queue, waiting
from judging.domain.reviewing.cards import card_of
from judging.domain.reviewing.history import reasons_wanted
from judging.domain.reviewing.reviewers import reviewer_of
from judging.domain.reviewing.snippets import next_snippets, to_check
from judging.models import Reviewer
from judging.views import answers
from workbench.accounts.access import needs
from workbench.accounts.archiving import Archived
from workbench.accounts.models import Member, Role
from workbench.errors import Refused

MOST_SAVES, MOST_CARDS, MOST_IN_HAND = 50, 12, 1000

Dealt = dict[str, Any]
judges = needs(Role.REVIEWER, related=("reviewer",))


def _cards(reviewer: Reviewer, most: int, besides: Collection[str]) -> list[Dealt]:
    items = queue.next_items(reviewer, most=most, besides=besides)
    return [{"key": item.key, "card": card_of(reviewer.project, item)} for item in items]


def _snippets(reviewer: Reviewer, most: int, besides: Collection[str]) -> list[Dealt]:
    found = next_snippets(reviewer, most=most, besides=besides)
    return [{"key": each.key, "card": card_of(reviewer.project, item), "snippet": each.text} for each, item in found]


DEALERS: dict[str, Callable[[Reviewer, int, Collection[str]], list[Dealt]]] = {"grades": _cards, "snippets": _snippets}


@judges
def judge(request: HttpRequest, member: Member) -> HttpResponse:
    return _page(request, member, "grades")


@judges
def snippets(request: HttpRequest, member: Member) -> HttpResponse:
    return _page(request, member, "snippets")


def _page(request: HttpRequest, member: Member, deck: str) -> HttpResponse:
    reviewer = reviewer_of(member)
    context: dict[str, Any] = {"deck": deck, **answers.controls(member.project)}
    if request.method == "POST":
        try:
            answers.save(reviewer, request.POST)
        except Refused as error:
            context |= {"problem": str(error), "answer": answers.typed(request.POST)}
    dealt = DEALERS[deck](reviewer, 1, ())
    if "problem" in context and (refused := _refused_card(reviewer, request.POST)):
        dealt = [refused]
    context |= dealt[0] if dealt else _nothing_left(member, reviewer)
    response = render(request, "judging/judge.html", context, status=400 if "problem" in context else 200)
    return answers.allowing_images(response, member.project)


def _refused_card(reviewer: Reviewer, form: QueryDict) -> Dealt | None:
    item = reviewer.project.items.filter(key=form.get("item", "").replace("\0", "")).first()
    return {"key": item.key, "card": card_of(reviewer.project, item)} if item else None


def _nothing_left(member: Member, reviewer: Reviewer) -> dict[str, Any]:
    return {
        "member": member,
        "set_aside": reviewer.set_aside,
        "waiting": waiting.waiting_for(reviewer),
        "snippets_left": to_check(reviewer).count(),
        "reasons_wanted": reasons_wanted(reviewer).count(),
        "has_pool": member.project.items.filter(queued=True).exists(),
        "had_pool": member.project.pools.exists(),
    }


@judges
@require_POST
def exchange(request: HttpRequest, member: Member) -> HttpResponse:
    """Store the answers sent, in order, and deal up to `want` cards that the browser does not `have`."""
    reviewer, form = reviewer_of(member), request.POST
    if form.get("user") != str(member.user_id):
        return JsonResponse({"error": "These answers belong to another account."}, status=409)
    saves, have, deck = form.getlist("save"), form.get("have", "").replace("\0", "").split(), form.get("deck", "grades")
    want = {str(n): n for n in range(MOST_CARDS + 1)}.get(form.get("want", "0"))
    if want is None or deck not in DEALERS or len(saves) > MOST_SAVES or len(have) > MOST_IN_HAND:
        return JsonResponse(
            {"error": f"Send at most {MOST_SAVES} answers, for at most {MOST_CARDS} cards."}, status=400
        )

    reply: dict[str, Any] = {"refused": []}
    for answer in map(QueryDict, saves):
        try:
            answers.save(reviewer, answer)
        except Archived:
            raise  # The browser keeps what is not acknowledged, for when the project is back.
        except Refused as error:
            reply["refused"].append({"token": answer.get("token"), "message": str(error)})
    if "leave" in form:
        queue.leave(reviewer)
    elif "renew" in form:
        reply["held"] = queue.renew(reviewer)
    dealt = DEALERS[deck](reviewer, want, have) if want else []
    slug = member.project.slug
    reply["cards"] = [render_to_string("judging/card.html", each | {"slug": slug}) for each in dealt]
    if want and not dealt and not have:
        context = _nothing_left(member, reviewer) | {"deck": deck}
        reply["end"] = render_to_string("judging/nothing_left.html", context, request)
    return JsonResponse(reply)


@judges
def left(request: HttpRequest, member: Member) -> HttpResponse:
    """Counting what is left takes time that grows with the pool, so the page asks for it on the side."""
    reviewer = reviewer_of(member)
    if request.GET.get("deck") == "snippets":
        return JsonResponse({"left": to_check(reviewer).count(), "pace": None})
    return JsonResponse({"left": waiting.left_for(reviewer), "pace": waiting.pace(reviewer)})


@judges
@require_POST
def postponed(request: HttpRequest, member: Member) -> HttpResponse:
    queue.bring_back(reviewer_of(member))
    return redirect("judge", member.project.slug)
