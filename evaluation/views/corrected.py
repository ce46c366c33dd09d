"""A comparison's random sample, and the headline as a model's grades give it once the sample has corrected them."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from evaluation.domain.forecasts import correcting, draws
from evaluation.reporting.corrections import table
from evaluation.scoring.correction import FEWEST
from evaluation.views.reports import no_report
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Role
from workbench.errors import Refused
from workbench.forms import refusals_on

USUAL_SIZE = 30


class SampleForm(forms.Form):
    size = forms.IntegerField(
        label="Tasks in the sample",
        help_text=f"At least {FEWEST}, or all of a smaller pack. Four times as many about halve the interval.",
    )


@needs(Role.LEAD)
def corrected(request: HttpRequest, member: Member, comparison_id: int) -> HttpResponse:
    comparison = get_object_or_404(member.project.comparisons, pk=comparison_id)
    form = SampleForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            draws.draw_sample(comparison, form.cleaned_data["size"], by=member.user.username)
            messages.success(request, "The sample is drawn.")
            return redirect(request.path)
    try:
        found = correcting.corrected(comparison)
    except Refused as error:
        return no_report(request, comparison, error)
    drawn = len(found["sample"]["tasks"]) if found["sample"] else 0
    form.initial["size"] = min(2 * drawn or max(min(USUAL_SIZE, found["tasks"] // 2), FEWEST), found["tasks"])
    context = {
        "comparison": comparison,
        "found": found,
        "models": [(each, table(each["corrected"], each["model_only"])) for each in found["models"]],
        "sample_only": table(found["sample_only"]),
        "form": form,
        "drawn": drawn,
        "draws": comparison.draws.order_by("id"),
    }
    return render(request, "evaluation/corrected.html", context)
