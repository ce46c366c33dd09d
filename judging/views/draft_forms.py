"""The forms that draft a pack, draw a holdout and follow up a fix."""

from collections import defaultdict
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import QueryDict

from judging.domain.tasks.drafting import Order
from judging.domain.tasks.follow_ups import Need
from judging.domain.tasks.holdouts import LARGEST_SEED, SEED
from judging.formats.records import clean_query
from judging.views.task_forms import QueriesField
from workbench.accounts.models import Member
from workbench.errors import Refused
from workbench.forms import TextField
from workbench.wording import some

LARGEST_PREVIEW = 250  # Of one group. Nobody reads more on one page, and the command takes any size.


def _size(label: str, initial: int, help_text: str) -> forms.IntegerField:
    return forms.IntegerField(
        label=label, initial=initial, min_value=0, max_value=LARGEST_PREVIEW, required=False, help_text=help_text
    )


def _seed() -> forms.IntegerField:
    return forms.IntegerField(
        initial=SEED, min_value=0, max_value=LARGEST_SEED, help_text="The same seed gives the same draw."
    )


class DraftForm(forms.Form):
    head = _size("Head", 20, "The most searched queries.")
    tail = _size("Tail", 30, "A random sample of the rest.")
    zero_result = _size("Zero-result", 0, "Queries that most often found nothing.")
    holdout = _size("Holdout", 10, "How many of all the tasks to seal.")
    seed = _seed()
    critical = forms.BooleanField(label="Mark them critical", initial=True, required=False)

    def __init__(self, data: QueryDict | None) -> None:
        super().__init__(data)
        posted = data or QueryDict()
        rows = zip(posted.getlist("stake"), posted.getlist("condition"), strict=False)
        self.stakes = [(clean_query(query), text.strip()) for query, text in rows if query.strip() or text.strip()]
        self.merges = posted.getlist("merge")

    @property
    def stake_rows(self) -> list[tuple[str, str]]:
        return [*self.stakes, ("", ""), ("", "")]

    def order(self) -> Order:
        if "\0" in "".join([*self.merges, *(text for row in self.stakes for text in row)]):
            raise Refused("Text cannot hold a NUL.")
        if unnamed := [text for query, text in self.stakes if not query]:
            raise Refused(f"Give the query for the high-stakes task {some(unnamed)}.")
        variants = defaultdict(list)
        for merge in self.merges:
            query, _, variant = merge.partition("\t")
            variants[query].append(variant)
        given = {name: value for name, value in self.cleaned_data.items() if value is not None}
        return Order(**given, high_stakes=dict(self.stakes), variants=variants)


class HoldoutForm(forms.Form):
    size = forms.IntegerField(label="Holdout tasks in all", min_value=1, max_value=10**6, help_text="A fifth is usual.")
    seed = _seed()


class AskForm(forms.Form):
    writer = forms.ModelChoiceField(Member.objects.none(), label="Who writes them?", empty_label=None)
    note = TextField(
        required=False,
        max_length=2_000,
        help_text="Say which area changed, but not how, and name no ranker or result: they may have to judge it.",
    )

    def __init__(self, writers: QuerySet[Member], data: Any) -> None:
        super().__init__(data)
        field: Any = self.fields["writer"]
        field.queryset, field.label_from_instance = writers, lambda member: member.user.username


class WriteForm(forms.Form):
    reworded_queries = QueriesField(2, label="Queries for the same need", help_text="One to a line.")
    reworded_acceptance = TextField(label="Acceptance condition for the same need", max_length=10_000)
    untouched_queries = QueriesField(2, label="Queries for the other need", help_text="One to a line.")
    untouched_acceptance = TextField(label="Acceptance condition for the other need", max_length=10_000)

    def need(self, name: str) -> Need:
        return Need(self.cleaned_data[f"{name}_queries"], self.cleaned_data[f"{name}_acceptance"])
