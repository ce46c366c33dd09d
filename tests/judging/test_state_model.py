"""Random days of judging, checked after every step against a plain restatement of the rules."""

import random
from collections import Counter
from dataclasses import dataclass, field

import pytest
from django.utils import timezone

from judging.domain.configuring import configure
from judging.domain.reviewing import disputes, queue
from judging.domain.reviewing.grading import Action, Answer, record
from judging.domain.reviewing.history import reasons_wanted
from judging.domain.reviewing.reviewers import set_aside
from judging.domain.reviewing.waiting import left_for
from judging.models import Claim, State
from tests.judging.scenes import let_leases_end, people, rule, scene, seen


@dataclass
class Paper:
    """One item, by reviewer name."""

    reviews: dict = field(default_factory=dict)
    said: dict = field(default_factory=dict)  # A grade or "unsure".
    reasoned: set = field(default_factory=set)
    flags: set = field(default_factory=set)
    told: set = field(default_factory=set)
    put_off: set = field(default_factory=set)
    ruling: int | None = None
    asked_for: int = 0

    def counted(self, aside):
        return [name for name in self.reviews if name not in aside]

    def standing(self, needed, aside):
        names = self.counted(aside)
        grades = {self.reviews[name] for name in names} | {self.said.get(name) for name in names} - {None, "unsure"}
        if self.ruling is not None:
            return "settled", self.ruling, None
        if not grades:
            return "unjudged", None, None
        if len(grades) > 1:
            return "disputed", min(grades), max(grades)
        return "settled" if len(names) >= needed else "partial", min(grades), None

    def lacks(self, needed, aside):
        return 0 if self.ruling is not None else max(max(needed, self.asked_for) - len(self.counted(aside)), 0)


class Day:
    def __init__(self, seed):
        self.random, self.project = random.Random(seed), scene(tasks=2, docs=3, reviews=2)
        *self.team, self.editor = people(self.project, "ann bob cy dee eve")
        self.papers = {item: Paper() for item in self.project.items.order_by("id")}
        self.needed, self.aside, self.sent = 2, set(), []

    def answer(self, who, item, paper):
        action = self.random.choice([Action.GRADE] * 4 + [Action.UNSURE, Action.UNDO])
        value, risk = self.random.choice([0, 1, 2, 2, 2]), action != Action.UNDO and self.random.random() < 0.2
        reason = "Because." if risk or action == Action.UNSURE else ""
        self.sent.append((who, Answer(item.key, action, value, risk, reason, token=str(len(self.sent)))))
        record(*self.sent[-1])
        paper.said[who.name] = {Action.GRADE: value, Action.UNSURE: "unsure", Action.UNDO: None}[action]
        for names, holds in ((paper.flags, risk), (paper.reasoned, reason)):
            (names.add if holds else names.discard)(who.name)
        if action == Action.UNDO:
            paper.put_off.discard(who.name)
        if who.name not in paper.told:
            paper.reviews.pop(who.name, None)
            if action == Action.GRADE:
                paper.reviews[who.name] = value

    def resend(self, *_):
        if graded := [each for each in self.sent if each[1].action != Action.UNDO]:
            record(*self.random.choice(graded))

    def put_off(self, who, item, paper):
        record(who, Answer(item.key, Action.LATER))
        paper.put_off.add(who.name)

    def bring_back(self, who, *_):
        queue.bring_back(who)
        for paper in self.papers.values():
            paper.put_off.discard(who.name)

    def ask_reasons(self, who, *_):
        expected = {
            item
            for item, paper in self.papers.items()
            if paper.standing(self.needed, self.aside)[0] == "disputed"
            and paper.said.get(who.name) in (0, 1, 2)
            and who.name not in paper.reasoned | self.aside
        }
        assert {each.item for each in reasons_wanted(who)} == expected
        for item in expected:
            self.papers[item].told.add(who.name)

    def decide(self, _, item, paper):
        choice = self.random.random()
        if choice < 0.2:
            paper.ruling = self.random.randrange(3)
            rule(self.editor, item, paper.ruling)
        elif choice < 0.6 or paper.ruling is not None:
            rule(self.editor, item, risk=False)
            paper.flags.clear()
        else:
            disputes.ask_for_review(self.editor, seen(item), reason="Once more.")
            paper.asked_for = max(paper.asked_for, len(paper.counted(self.aside)) + 1, self.needed)

    def toggle_aside(self, who, *_):
        self.aside ^= {who.name}
        set_aside(who, who.name in self.aside)

    def change_reviews(self, *_):
        self.needed = self.random.randint(1, 3)
        configure(self.project, reviews=self.needed)

    def leave(self, *_):
        let_leases_end()

    def deal(self, who, *_):
        assert left_for(who) == left_for(who, most=100)
        live = Claim.objects.filter(expires_at__gt=timezone.now())
        mine = set(live.filter(reviewer=who).values_list("item", flat=True))
        others = Counter(live.exclude(reviewer=who).values_list("item", flat=True))
        expected = {
            item
            for item, paper in self.papers.items()
            if paper.lacks(self.needed, self.aside) > (0 if item.pk in mine else others[item.pk])
            and paper.said.get(who.name) is None
            and who.name not in paper.told | paper.put_off | self.aside
        }
        assert set(queue.next_items(who, most=10)) == expected

    def step(self):
        steps = [self.answer] * 6 + [self.deal] * 4 + [self.resend, self.put_off, self.bring_back, self.ask_reasons]
        steps += [self.decide, self.toggle_aside, self.change_reviews, self.leave]
        self.random.choice(steps)(self.random.choice(self.team), *self.random.choice(list(self.papers.items())))


@pytest.mark.django_db
@pytest.mark.parametrize("seed", range(8))
def test_states_flags_and_the_queue_follow_the_rules_whatever_happens(seed):
    day = Day(seed)
    for _ in range(200):
        day.step()
        for item in day.project.items.all():
            paper = day.papers[item]
            assert (State(item.state).label, item.grade, item.highest) == paper.standing(day.needed, day.aside)
            assert item.flagged == bool(paper.flags)
    assert sum(each.judgments.count() for each in day.team) == len(day.sent)
