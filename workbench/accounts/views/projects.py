"""A person's projects, and starting a new one."""

from django import forms
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import slugify

from workbench.accounts.access import signed_in, user_of
from workbench.accounts.projects import HIGHEST_TOP, MOST_REVIEWS, ONLY_LEADS, RUBRICS, create_project
from workbench.forms import refusals_on

SCALES = [
    (top, f"0–{top}" + (f": {', '.join(label.lower() for label, _ in RUBRICS[top])}" if top in RUBRICS else ""))
    for top in range(1, HIGHEST_TOP + 1)
]


class ProjectForm(forms.Form):
    name = forms.CharField(max_length=100, widget=forms.TextInput({"autofocus": True}))
    slug = forms.SlugField(
        label="Short name",
        max_length=50,
        required=False,
        help_text="Used in addresses and commands. Made from the name if left blank.",
    )
    scale = forms.TypedChoiceField(choices=SCALES, coerce=int, initial=2, help_text="Fixed once anything is graded.")
    reviews = forms.IntegerField(
        label="Reviews per item",
        min_value=1,
        max_value=MOST_REVIEWS,
        initial=1,
        help_text="How many people grade each result. With two, disagreements go to an editor.",
    )


@signed_in
def projects(request: HttpRequest) -> HttpResponse:
    memberships = user_of(request).memberships.select_related("project").order_by("project__name")
    context = {
        "memberships": [each for each in memberships if not each.project.archived_at],
        "archived": [each for each in memberships if each.project.archived_at],
    }
    return render(request, "accounts/projects.html", context)


@signed_in
def new_project(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    if not user.may_create_projects:
        raise PermissionDenied(ONLY_LEADS)
    form = ProjectForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            data = form.cleaned_data
            slug = data["slug"] or slugify(data["name"])[:50] or "project"
            create_project(slug, name=data["name"], top=data["scale"], reviews=data["reviews"], lead=user, by=user)
            return redirect("project", slug)
    return render(request, "accounts/new_project.html", {"form": form})
