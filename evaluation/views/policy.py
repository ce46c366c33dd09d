"""Writing the policy, or uploading it."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from evaluation.domain.policies import current_rules, import_policy, set_policy
from judging.domain.reviewing.pooling import DEEPEST
from judging.views.uploads import announce
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Project, Role
from workbench.forms import refusals_on


class PolicyForm(forms.Form):
    headline = forms.CharField(
        label="Headline measure", max_length=40, help_text="nDCG, RR, P, Success, R, AP, DCG, ERR or RBP, with a depth."
    )
    tolerance = forms.FloatField(min_value=0, help_text="How far the headline may fall.")
    critical_depth = forms.IntegerField(min_value=1, max_value=DEEPEST, help_text="How high the answer must stand.")
    critical = forms.ChoiceField(
        label="A critical query that already fails",
        choices=[("relative", "Heads the report, but does not block"), ("absolute", "Blocks too")],
    )
    window = forms.IntegerField(
        min_value=1,
        max_value=DEEPEST,
        help_text="The top results that must be judged. Never less than the other depths.",
    )
    max_lost = forms.IntegerField(
        label="Most tasks that may be lost", min_value=0, required=False, help_text="Blank reports them with no limit."
    )
    threshold = forms.TypedChoiceField(label="Acceptable from grade", coerce=int)
    gain = forms.ChoiceField(choices=[("exp", "2^grade − 1"), ("linear", "The grade, as in trec_eval")])
    weighting = forms.ChoiceField(
        choices=[("task", "Each task equally"), ("query", "Each query equally"), ("volume", "By traffic volume")]
    )
    unjudged = forms.ChoiceField(
        label="An item with no grade", choices=[("zero", "Counts as 0"), ("condensed", "Is left out of its list")]
    )

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data, initial=current_rules(project).as_dict())
        grades = [(grade, f"{grade} {level['label']}") for grade, level in enumerate(project.rubric) if grade]
        self.fields["threshold"].choices = grades  # type: ignore[attr-defined]


class UploadForm(forms.Form):
    file = forms.FileField(label="Policy file (TOML)")


@needs(Role.LEAD)
def policy(request: HttpRequest, member: Member) -> HttpResponse:
    project, by, uploading = member.project, member.user.username, "upload" in request.POST
    form = PolicyForm(project, None if uploading else request.POST or None)
    upload = UploadForm(request.POST, request.FILES) if uploading else UploadForm()
    if form.is_valid():
        with refusals_on(form):
            announce(request, set_policy(project, form.cleaned_data, by))
            return redirect("policy", project.slug)
    if upload.is_valid():
        with refusals_on(upload):
            file = upload.cleaned_data["file"]
            announce(request, import_policy(project, file.name, file, by))
            return redirect("policy", project.slug)
    versions = []
    earlier: dict[str, Any] = {}
    for each in project.policies.all():
        changes = {key: value for key, value in each.settings.items() if earlier.get(key) != value}
        versions.append({"policy": each, "changes": sorted(changes.items())})
        earlier = each.settings
    return render(request, "evaluation/policy.html", {"form": form, "upload": upload, "versions": versions[::-1]})
