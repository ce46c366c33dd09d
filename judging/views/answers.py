"""Reading an answer from a judging form, and what such a form needs to be drawn."""

import re
from typing import Any

from django.http import HttpResponse, QueryDict

from judging.domain.reviewing import grading
from judging.domain.reviewing.snippets import check_snippet
from judging.models import Judgment, Reviewer
from judging.models.judgment import CODES
from workbench.accounts.models import Project
from workbench.errors import Refused

CODE_KEYS = dict(zip(CODES, "vpms", strict=True))
SNIPPET_WORDS = {"fair": False, "misleading": True, "undo": None}


def save(reviewer: Reviewer, form: QueryDict) -> None:
    """The page's script sends the same fields that its form does, so both are read here."""
    key, token = form.get("item", ""), form.get("token", "")
    if not re.fullmatch(r"[0-9a-f]{16}", key) or not re.fullmatch(r"[\w-]{0,40}", token, re.ASCII):
        raise Refused("This answer names no item. Load the page again.")
    action, grade, reason = form.get("do", "grade"), form.get("grade", ""), form.get("reason", "")
    if "snippet" in form and action in SNIPPET_WORDS:
        check_snippet(reviewer, key, misleading=SNIPPET_WORDS[action], reason=reason)
        return
    try:
        answer = grading.Answer(
            item=key,
            action=grading.Action(action),
            grade=int(grade) if grade else None,
            risk="risk" in form,
            reason=reason,
            codes=tuple(form.getlist("code")),
            token=token,
            first="first" in form,
            seconds=float(form["seconds"]) if form.get("seconds") else None,  # type: ignore[arg-type]
        )
    except ValueError:
        raise Refused(f"Choose a grade from 0 to {reviewer.project.top}.") from None
    grading.record(reviewer, answer)


def controls(project: Project) -> dict[str, Any]:
    return {
        "rubric": [
            {"grade": grade, "key": "0123456789x"[grade], **level} for grade, level in enumerate(project.rubric)
        ],
        "codes": [{"code": code, "label": label, "key": CODE_KEYS[code]} for code, label in CODES.items()],
    }


def typed(form: QueryDict) -> dict[str, Any]:
    """What to fill a form with after its answer was refused."""
    return {"risk": "risk" in form, "reason": form.get("reason", ""), "codes": form.getlist("code")}


def given(judgment: Judgment, flag_stands: bool) -> dict[str, Any]:
    """What to fill a form with for a correction. A flag that an editor has cleared is not raised again unasked."""
    risk = judgment.risk and flag_stands
    said = {"grade": judgment.grade, "unsure": judgment.unsure}
    return said | {"risk": risk, "reason": judgment.reason, "codes": judgment.codes.split()}


def allowing_images(response: HttpResponse, project: Project) -> HttpResponse:
    if project.image_hosts:
        sources = [f"{scheme}://{host}" for host in project.image_hosts for scheme in ("https", "http")]
        response._csp_update = {"img-src": sources}  # type: ignore[attr-defined]
    return response
