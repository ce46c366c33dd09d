"""One task of a report: its content, retrieval and presentation, its lists side by side, and a person's diagnosis."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from evaluation.domain import holdout
from evaluation.domain.diagnoses import diagnose
from evaluation.domain.evidence import clicks, observing
from evaluation.domain.evidence.traffic import task_traffic
from evaluation.domain.inspecting import inspect
from evaluation.models import Diagnosis
from evaluation.views.reports import no_report
from judging.domain.reviewing.grading import LONGEST_REASON
from judging.domain.reviewing.reviewers import reviewer_of
from workbench.accounts.access import needs
from workbench.accounts.models import Member, Role
from workbench.errors import Refused
from workbench.forms import TextField
from workbench.paging import page_of, search_text

QUERIES_PER_PAGE = 8
MOST_LISTED = 3  # Of each kind of evidence. The lists and the links beside them have the rest.


class DiagnosisForm(forms.Form):
    kind = forms.ChoiceField(label="Cause", choices=Diagnosis.Kind, required=False)
    note = TextField(rows=2, required=False, max_length=LONGEST_REASON)


@needs(Role.LEAD)
def task(request: HttpRequest, member: Member, comparison_id: int) -> HttpResponse:
    comparison = get_object_or_404(member.project.comparisons, pk=comparison_id)
    unsealed = member.project.tasks.filter(retired=False).exclude(pk__in=holdout.sealed_tasks(comparison))
    found = get_object_or_404(unsealed, case_id=request.GET.get("task", "").replace("\0", ""))
    try:
        inspection = inspect(comparison, found, reviewer_of(member), search_text(request, "policy"))
    except Refused as error:
        return no_report(request, comparison, error)
    diagnoses = list(found.diagnoses.order_by("-id")[:10])
    suggested = {"kind": (inspection.row["cause"] or {}).get("kind", "")}
    form = DiagnosisForm(request.POST or None, initial=vars(diagnoses[0]) if diagnoses else suggested)
    if form.is_valid():
        diagnose(found, **form.cleaned_data, by=member.user.username)
        messages.success(request, "Recorded.")
        return redirect(request.get_full_path())
    against = clicks.contradictions(member.project, found)
    standing = observing.observations_of(found).filter(strike=None, basis=found.basis)
    context = {
        "comparison": comparison,
        "task": found,
        "row": inspection.row,
        "rules": inspection.rules,
        "page": page_of(request, inspection.queries, QUERIES_PER_PAGE),
        "answers": inspection.answers,
        "snippets": inspection.snippets,
        "most": f":{MOST_LISTED}",
        "traffic": task_traffic(found),
        "decision": comparison.decisions.last(),
        "contradictions": clicks.shown_to(reviewer_of(member), against[:MOST_LISTED]),
        "tally": observing.tally(found),
        "observations": [observing.described(each) for each in standing[:MOST_LISTED]],
        "diagnoses": diagnoses,
        "form": form,
    }
    return render(request, "evaluation/task.html", context)
