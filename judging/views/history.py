"""A reviewer's own judgments: finding them, correcting them, and adding missing reasons."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from judging.domain.reviewing.cards import card_of
from judging.domain.reviewing.history import own_judgments, reasons_wanted, with_items
from judging.domain.reviewing.ledger import Ledger
from judging.domain.reviewing.reviewers import reviewer_of
from judging.views import answers
from judging.views.judge import judges
from workbench.accounts.models import Member
from workbench.errors import Refused
from workbench.paging import page_of, search_text, way_back


@judges
def history(request: HttpRequest, member: Member) -> HttpResponse:
    judgments = own_judgments(reviewer_of(member), search_text(request), search_text(request, "grade"))
    context = {"page": page_of(request, judgments), **answers.controls(member.project)}
    return render(request, "judging/history.html", context)


@judges
def reasons(request: HttpRequest, member: Member) -> HttpResponse:
    page = page_of(request, with_items(reasons_wanted(reviewer_of(member))))
    return render(request, "judging/history.html", {"page": page, "asking": True, **answers.controls(member.project)})


@judges
def correct(request: HttpRequest, member: Member, key: str) -> HttpResponse:
    project, reviewer = member.project, reviewer_of(member)
    item = get_object_or_404(project.items, key=key)
    ledger = Ledger.around([item])
    own = ledger.current(item, reviewer.pk)
    back = way_back(request)
    context = {"key": key, "card": card_of(project, item), "back": back, **answers.controls(project)}
    context["answer"] = answers.given(own, own in ledger.flags(item)) if own else None
    if request.method == "POST":
        try:
            answers.save(reviewer, request.POST)
        except Refused as error:
            context |= {"problem": str(error), "answer": answers.typed(request.POST)}
        else:
            messages.success(request, "Saved.")
            return redirect(back) if back else redirect("history", project.slug)
    response = render(request, "judging/correct.html", context, status=400 if "problem" in context else 200)
    return answers.allowing_images(response, project)
