import itertools
import re

import pytest
from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, transaction

from judging.domain.reviewing import items
from tests import world as worlds
from tests.routes import crawl, crawl_api, with_token

FOR_LEADS = [*worlds.RUNS, "ranker-pangolin", worlds.SETTINGS["boost"], "nDCG", "Success@"]
FOR_EDITORS = ["colleague", "ruling-of-an-editor", "model-of-a-vendor", "holdout"]


def replies_at(seen, pattern):
    return str([reply for url, reply in seen.items() if re.search(pattern, url)])


def all_that_is_seen(world, client, role):
    """Every page, every card of both passes, and all that the API gives."""
    seen = crawl(client, world.samples)
    for deck in ("grades", "snippets"):
        form = {"user": world.people[role].member.user_id, "deck": deck, "want": 12, "renew": 1}
        response = client.post("/p/world/judge/exchange/", form)
        assert response.json()["cards"]
        seen[f"exchange {deck}"] = response.status_code, dict(response.headers), response.text
    script, queue = with_token(world.people[role].member.user), "/api/v1/projects/world/queue/next"
    response = script.post(queue, {"count": 25}, "application/json")
    assert response.json()["cards"]
    seen[queue] = response.status_code, dict(response.headers), response.text
    return seen | crawl_api(script, world.samples)


@pytest.mark.parametrize("role", ["reviewer", "editor"])
def test_no_route_names_a_ranker_a_rank_or_a_score_and_only_editors_see_what_others_said(world, signed_in, role):
    seen = all_that_is_seen(world, signed_in(world.people[role]), role)
    for url, reply in seen.items():
        assert reply[0] < 500
        for secret in FOR_LEADS:
            assert secret not in str(reply), url
        assert not re.search(r"\b(rank \d|score[sd]?\W+\d|baseline|candidate)", reply[2], re.IGNORECASE), url
        assert role == "editor" or not [secret for secret in FOR_EDITORS if secret in reply[2].lower()], url
    assert role == "reviewer" or all(secret in replies_at(seen, "^/p/") for secret in FOR_EDITORS)


def test_the_same_walk_does_find_them_for_a_lead_whose_judging_screen_is_as_blind(world, signed_in):
    seen = all_that_is_seen(world, signed_in(world.people["lead"]), "lead")
    for replies in (replies_at(seen, "^/p/"), replies_at(seen, "^/api/")):
        assert all(secret in replies for secret in FOR_LEADS)
    screens = replies_at(seen, "/judge/|exchange|/queue")
    assert not [secret for secret in (*FOR_LEADS, *FOR_EDITORS) if secret in screens]


@pytest.mark.django_db
@pytest.mark.parametrize("role", ["reviewer", "editor"])
def test_which_run_returned_what_changes_nothing_that_they_can_see(signed_in, monkeypatch, role):
    def seen_with(lists):
        numbers = itertools.count(1)
        keys = (f"{number * 0x9E3779B97F4A7C15 % 2**64:016x}" for number in numbers)
        monkeypatch.setattr(items, "new_keys", lambda many: [next(keys) for _ in range(many)])
        monkeypatch.setattr("secrets.token_urlsafe", lambda _: "invitation")
        with transaction.atomic():
            for statement in connection.ops.sequence_reset_sql(no_style(), apps.get_models()):
                connection.cursor().execute(statement)
            world = worlds.build(lists)
            seen = all_that_is_seen(world, signed_in(world.people[role]), role)
            transaction.set_rollback(True)
        changing = r'<time.*?</time>|"created_at": "[^"]+|name=\\?"(csrfmiddlewaretoken|looked)\\?" value=\\?"[\w.]+'
        return {url: (status, re.sub(changing, "", body)) for url, (status, _, body) in seen.items()}

    as_it_was = seen_with(worlds.LISTS)
    assert len(as_it_was) > 50
    assert seen_with(worlds.LISTS[::-1]) == as_it_was
    # Nor does the order of a list, or how many runs returned an item.
    assert seen_with([list("gfedcba"), list("dabcefg")]) == as_it_was
