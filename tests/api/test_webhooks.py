import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from evaluation.domain import holdout
from evaluation.domain.webhooks import delivering, outbox, watching
from evaluation.models import Delivery, Event, Watch
from judging.domain.reviewing.pooling import set_open
from tests.api.scripts import GRADES
from tests.mocks import MockServer, Response
from tests.projects import compare, grade, item_of, person, pool, put
from workbench.errors import Refused


@pytest.fixture
def receiver(monkeypatch):
    monkeypatch.setenv("WORKBENCH_ALLOW_PRIVATE", "127.0.0.1")
    monkeypatch.setattr(watching, "REST", 0)
    with MockServer() as mock:
        yield mock


def listen(project, receiver, events=Event.values):
    return delivering.add_webhook(project, receiver.url, events, "lena")


def heard(receiver):
    """What a round of notifying sends."""
    receiver.received.clear()
    delivering.notify()
    return [(each.json["type"], each.json["data"].get("verdict")) for each in receiver.received]


def test_the_signature_is_that_of_the_specifications_own_library():
    # Computed with the `standardwebhooks` package.
    assert (
        delivering.signature("whsec_c2VjcmV0", "msg_1", 1700000000, '{"a": 1}')
        == "v1,kGrmV/PdaxjW9H1y6UCT8WprAk5Q6NbcPmahO2reJ2Q="
    )


def test_each_change_is_sent_once_and_what_came_before_the_webhook_is_not(project, receiver):
    compare(project)
    webhook = listen(project, receiver)
    assert heard(receiver) == []
    grade(person(project, "ann"), item_of(project, "install", "install"), 2)
    assert heard(receiver) == []
    put(project, "judgments", GRADES)
    assert heard(receiver) == [("pool.judged", None), ("verdict.changed", "hold")]
    sent = receiver.received[-1]
    signed = sent.headers["webhook-id"], int(sent.headers["webhook-timestamp"]), sent.body.decode()
    assert sent.headers["webhook-signature"] == delivering.signature(webhook.secret, *signed)
    assert sent.json["data"]["previous"] == "review"
    assert heard(receiver) == []


def test_two_workers_that_notice_a_change_together_announce_it_once(project, receiver):
    listen(project, receiver)
    put(project, "judgments", GRADES)
    for watch in [Watch.objects.get(), Watch.objects.get()]:
        watching.look(watch)
    assert Delivery.objects.count() == 1


def test_each_pool_is_judged_on_its_own_items_and_even_if_it_has_just_been_closed(project, receiver):
    shallow = pool(project, "old", depth=1)
    listen(project, receiver, [Event.POOL_JUDGED])
    compare(project)
    ann, top = person(project, "ann"), shallow.baseline
    for task in project.tasks.all():
        grade(
            ann, item_of(project, task.case_id, top.lists.get(request=task.request(task.queries[0])).raw.hits[0][0]), 1
        )
    set_open(shallow, False)
    assert heard(receiver) == [("pool.judged", None)] and receiver.received[0].json["data"]["pool"] == shallow.pk


def test_a_sealed_holdout_has_no_say_in_a_message_until_it_is_revealed(project, receiver):
    put(project, "judgments", GRADES)
    task = project.tasks.get(critical=True)
    put(project, "pack", f"task,query,critical,holdout\n{task.case_id},{task.queries[0]},no,yes")
    put(project, "policy", 'headline = "RR@3"\nwindow = 3\nmax_lost = 0')
    listen(project, receiver)
    comparison = compare(project)
    assert heard(receiver) == [("verdict.changed", "ship")] and task.case_id not in receiver.received[0].body.decode()
    holdout.reveal(comparison, "lena")
    assert heard(receiver) == [("verdict.changed", "hold")]


def test_a_failed_message_is_tried_ever_later_under_one_id_and_then_given_up(project, receiver):
    receiver.reply, waits = Response(status=500), []
    delivery = outbox.address(listen(project, receiver), Event.POOL_JUDGED, {}, due_at=timezone.now())
    while Delivery.objects.exclude(due_at=None).update(due_at=timezone.now()):
        delivering.notify()
        delivering.notify()
        delivery.refresh_from_db()
        waits += [delivery.due_at - timezone.now()] if delivery.due_at else []
    assert waits == sorted(waits) and len(receiver.received) == 10 and not delivery.delivered_at
    assert {each.headers["webhook-id"] for each in receiver.received} == {delivery.message_id}
    receiver.reply = b""
    delivering.send_again(delivery)
    assert len(heard(receiver)) == 1 and Delivery.objects.get().delivered_at


def test_a_receiver_can_ask_for_a_pause_or_for_no_more(project, receiver):
    webhook, receiver.reply = listen(project, receiver), Response(status=429, headers={"Retry-After": "900"})
    outbox.announce(project, Event.POOL_JUDGED, {})
    delivering.notify()
    assert Delivery.objects.get().due_at > timezone.now() + timedelta(seconds=890)
    receiver.reply = Response(status=410)
    outbox.announce(project, Event.POOL_JUDGED, {})
    delivering.notify()
    webhook.refresh_from_db()
    assert not webhook.is_on


def test_a_private_address_is_neither_saved_nor_called_unless_the_operator_allows_it(project, receiver, monkeypatch):
    webhook = listen(project, receiver)
    monkeypatch.delenv("WORKBENCH_ALLOW_PRIVATE")
    assert "private network" in delivering.send_test(webhook).outcome and not receiver.received
    with_password, other_scheme = (receiver.url.replace("http://", each) for each in ("http://a:b@", "ftp://"))
    for url, cause in ((receiver.url, "private network"), (with_password, "password"), (other_scheme, "https://")):
        with pytest.raises(Refused, match=cause):
            delivering.add_webhook(project, url, Event.values, "lena")


def test_a_worker_starts_a_process_only_when_a_project_with_a_webhook_has_changed(project, receiver, monkeypatch):
    started = []
    monkeypatch.setattr("workbench.jobs.errands.launch", started.append)
    compare(project)
    outbox.attend()
    listen(project, receiver)
    outbox.attend()
    assert started == []
    put(project, "judgments", GRADES)
    outbox.attend()
    assert started == ["notify"]


def test_the_page_shows_the_secret_once_and_logs_a_test_that_is_not_tried_again(project, lead, receiver):
    browser, page = Client(), "/p/case/webhooks/"
    browser.force_login(lead.user, "django.contrib.auth.backends.ModelBackend")
    [secret] = re.findall(r"whsec_[\w+/=]+", browser.post(page, {"url": receiver.url, "events": Event.values}).text)
    receiver.reply, buttons = Response("<b>Busy</b>", 503), f"{page}{project.webhooks.get().pk}/"
    shown = browser.post(buttons, {"do": "test"}, follow=True).text
    assert "503: &lt;b&gt;Busy" in shown and secret not in shown and not Delivery.objects.get().due_at
    browser.post(buttons, {"do": "off"})
    put(project, "judgments", GRADES)
    browser.post(buttons, {"do": "on"})
    assert heard(receiver) == []
    assert "There are no webhooks" in browser.post(buttons, {"do": "remove"}, follow=True).text
