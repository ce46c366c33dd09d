"""The lead's settings for judging."""

import re
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from judging.domain.configuring import AFFECT_ITEMS, changes, configure, scale_is_fixed
from judging.domain.content.addresses import is_web_url
from judging.views.actions import Done, finish, perform
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Project, Role
from workbench.accounts.projects import MOST_REVIEWS, default_rubric
from workbench.accounts.views.projects import SCALES
from workbench.forms import LinesField, TextField, refusals_on


class SettingsForm(forms.Form):
    name = forms.CharField(label="Project name", max_length=100)
    scale = forms.TypedChoiceField(choices=SCALES, coerce=int, help_text="Fixed once anything is graded.")
    guidelines = TextField(rows=6, required=False, max_length=50_000, help_text="One key away while judging.")
    reviews = forms.IntegerField(label="Reviews per item", min_value=1, max_value=MOST_REVIEWS)
    critical_reviews = forms.IntegerField(label="At least, for critical tasks", min_value=1, max_value=MOST_REVIEWS)
    extra_review_percent = forms.IntegerField(label="One more for a random share (%)", min_value=0, max_value=100)
    shown_fields = LinesField(
        label="Fields shown to reviewers",
        required=False,
        max_length=5000,
        help_text="One to a line, in order. With none, a record that has no text shows all of its fields.",
    )
    image_hosts = LinesField(
        rows=2,
        label="Hosts that images may load from",
        required=False,
        max_length=2000,
        help_text="One to a line, such as cdn.example.org. A frozen page loads nothing else.",
    )
    link_template = forms.CharField(
        required=False, max_length=500, help_text="The live page of a document with no URL: https://example.org/p/{id}"
    )
    equivalent_urls = LinesField(
        rows=2,
        label="Equivalent base URLs",
        required=False,
        max_length=5000,
        help_text="Each line lists bases that serve the same pages, with spaces between and production first.",
    )
    ignore_anchors = forms.BooleanField(
        required=False, help_text="For a search that shows whole pages. Grades for sections do not carry over to pages."
    )

    def __init__(self, project: Project, data: Any) -> None:
        initial = {name: getattr(project, name, None) for name in self.base_fields}
        initial |= {"scale": project.top, "equivalent_urls": [" ".join(each) for each in project.equivalent_urls]}
        super().__init__(data, initial=initial)
        self.project = project
        self.field_names = sorted({name for each in project.snapshots.all() for name in each.field_names})
        self.fields["scale"].disabled = scale_is_fixed(project)
        if self.field_names:
            self.fields["shown_fields"].help_text += f" The corpus has: {', '.join(self.field_names[:40])}."
        for grade, level in enumerate(project.rubric):
            for part, longest in (("label", 40), ("description", 300)):
                self.fields[f"{part}{grade}"] = forms.CharField(
                    label=f"Grade {grade}: {part}", initial=level[part], max_length=longest, required=part == "label"
                )

    def levels(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[f"label{grade}"], self[f"description{grade}"]) for grade in range(self.project.top + 1)]

    def clean_shown_fields(self) -> list[str]:
        spellings = {name.casefold(): name for name in self.field_names} | {name: name for name in self.field_names}
        chosen = [
            spellings.get(name, spellings.get(name.casefold(), name)) for name in self.cleaned_data["shown_fields"]
        ]
        if self.field_names and (unknown := [name for name in chosen if name not in spellings]):
            raise forms.ValidationError(f"The corpus has no field '{unknown[0]}'.")
        return chosen

    def clean_image_hosts(self) -> list[str]:
        hosts = [re.sub(r"^https?://|/$", "", host.lower()) for host in self.cleaned_data["image_hosts"]]
        for host in hosts:
            if not re.fullmatch(r"[a-z0-9]([a-z0-9.-]*[a-z0-9])?(:[0-9]{1,5})?", host):
                raise forms.ValidationError(f"'{host}' is not a host name. Leave out paths and wildcards.")
        return hosts

    def clean_link_template(self) -> str:
        template = self.cleaned_data["link_template"]
        if template and not (is_web_url(template) and "{id}" in template):
            raise forms.ValidationError("Write an http or https URL with {id} in it.")
        return template

    def clean_equivalent_urls(self) -> list[list[str]]:
        groups = [line.replace(", ", " ").split() for line in self.cleaned_data["equivalent_urls"]]
        if any(len(group) < 2 or not all(map(is_web_url, group)) for group in groups):
            raise forms.ValidationError("Each line needs two or more URLs that start with http:// or https://.")
        return groups

    def settings(self) -> dict[str, Any]:
        data = self.cleaned_data
        rubric = [{"label": data[label.name], "description": data[text.name]} for label, text in self.levels()]
        chosen = {name: data[name] for name in self.base_fields if name != "scale"}
        return chosen | {"rubric": rubric if data["scale"] == self.project.top else default_rubric(data["scale"])}


@needs(Role.LEAD)
def settings(request: HttpRequest, member: Member) -> HttpResponse:
    form = SettingsForm(member.project, request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            changed = changes(member.project, form.settings())
            if changed.keys() & AFFECT_ITEMS:
                return perform(request, member, _configure, changed, title="Change the settings")
            return finish(request, _configure(member.project, **changed))
    return render(request, "judging/settings.html", {"form": form})


def _configure(project: Project, **settings: Any) -> Done:
    configure(project, **settings)
    return Done(reverse("settings", args=[project.slug]), "Saved the settings.")
