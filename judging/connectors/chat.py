"""One call to a Chat Completions endpoint, and the checks that its answer must pass. It knows no model of Django's."""

import json
import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from django import forms

from judging.connectors.base import Connector
from judging.connectors.rankers.fields import AddressField
from workbench.reach import CallFailed, OutOfReach
from workbench.text import storable

if TYPE_CHECKING:
    from workbench.outbound import Reply

LONGEST_REASON = 500
FRAMING = 200  # Tokens that a server's chat template may put around the messages.
FINISHED = (None, "", "stop", "eos", "eos_token", "end_turn")
_WRAPPED = re.compile(r"```(?:json)?(.*)```", re.S)
_HINTS = {
    "max_completion_tokens": "If this is one of OpenAI's reasoning models, say so in the settings.",
    "temperature": "If this is one of OpenAI's reasoning models, say so in the settings.",
    "response_format": "Turn the JSON schema off in the settings.",
    "context": "Lower the characters of page text in the settings.",
}


class ChatSettings(forms.Form):
    url = AddressField(
        label="Base URL", help_text="Such as https://api.openai.com/v1, or http://localhost:11434/v1 for Ollama."
    )
    model = forms.CharField(max_length=200, help_text="As the endpoint names it. Its suggestions carry this name.")
    cap = forms.IntegerField(
        label="Spending cap, in tokens",
        initial=1_000_000,
        min_value=0,
        max_value=10**12,
        help_text="For all that this project ever sends and receives. Raise it to go on.",
    )
    page_characters = forms.IntegerField(
        label="Characters of page text", initial=8000, min_value=100, max_value=400_000, help_text="The rest is cut."
    )
    answer_tokens = forms.IntegerField(
        label="Tokens for an answer", initial=1000, min_value=16, max_value=100_000, help_text="Reasoning counts too."
    )
    at_once = forms.IntegerField(label="Requests at once", initial=4, min_value=1, max_value=32)
    timeout = forms.FloatField(label="Seconds for an answer", initial=60, min_value=0.1, max_value=600)
    structured = forms.BooleanField(
        label="Send a JSON schema for the answer",
        initial=True,
        required=False,
        help_text="Answers are checked either way.",
    )
    reasoning = forms.BooleanField(
        label="It is one of OpenAI's reasoning models",
        initial=False,
        required=False,
        help_text="Sends max_completion_tokens in place of max_tokens, and no temperature.",
    )

    def clean_url(self) -> str:
        return self.cleaned_data["url"].removesuffix("/chat/completions")

    def clean_model(self) -> str:
        if not (name := " ".join(self.cleaned_data["model"].split())).isprintable():
            raise forms.ValidationError("Use printable characters.")
        return name


@dataclass(frozen=True)
class Said:
    """How one call went: a grade, or a problem."""

    grade: int | None = None
    reason: str = ""
    problem: str = ""
    tokens: int | None = None  # What it cost, if that is known.
    answered: bool = False  # The same request would most likely end the same way.
    passing: bool = False  # Trying again may help, after `wait` seconds if that is known.
    wait: float | None = None
    fatal: bool = False  # No request can succeed until someone changes something.


def most_tokens(body: dict[str, Any]) -> int:
    """The most that a request can cost, since a token stands for at least one byte."""
    return _size(body) + FRAMING + (body.get("max_tokens") or body["max_completion_tokens"])


def likely_tokens(body: dict[str, Any]) -> int:
    """A rule of thumb for English, with a short answer and no reasoning."""
    return _size(body) // 4 + 50


def _size(body: dict[str, Any]) -> int:
    return len(json.dumps(body, ensure_ascii=False).encode(errors="replace"))


def request_body(settings: dict[str, Any], system: str, user: str, top: int) -> dict[str, Any]:
    messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
    body = {"model": settings["model"], "messages": messages}
    # Ollama knows only max_tokens. OpenAI's reasoning models refuse it, and any temperature but their own.
    limit = settings["answer_tokens"]
    body |= {"max_completion_tokens": limit} if settings["reasoning"] else {"max_tokens": limit, "temperature": 0}
    if settings["structured"]:
        parts = {"reason": {"type": "string"}, "grade": {"type": "integer", "enum": list(range(top + 1))}}
        schema = {"type": "object", "properties": parts, "required": list(parts), "additionalProperties": False}
        named = {"name": "grade", "strict": True, "schema": schema}
        body["response_format"] = {"type": "json_schema", "json_schema": named}
    return body


class Chat(Connector):
    kind = "chat-completions"
    label = "The endpoint"
    about = "Any server that speaks OpenAI's Chat Completions."
    Settings = ChatSettings
    secret_label = "API key"

    def __enter__(self) -> Self:
        from workbench.outbound import Caller

        caller = Caller(self.reach, deadline=self.settings["timeout"], most_bytes=2_000_000)
        self.caller = self.resources.enter_context(caller)
        return self

    @cached_property
    def headers(self) -> dict[str, str]:
        return {"Accept": "application/json"} | ({"Authorization": f"Bearer {self.secret}"} if self.secret else {})

    def ask(self, body: dict[str, Any], top: int) -> Said:
        """One attempt. Threads may call it at once."""
        try:
            url = f"{self.settings['url']}/chat/completions"
            reply = self.caller.call("POST", url, headers=self.headers, json=body)
        except CallFailed as error:
            is_free = not self.caller.has_sent
            fatal = isinstance(error, OutOfReach) or (is_free and not error.passing)
            said = Said(problem=str(error), tokens=0 if is_free else None, passing=error.passing, fatal=fatal)
        else:
            said = _completion(reply.body, top) if 200 <= reply.status < 300 else _rejection(self.quotable(reply))
        return replace(said, reason=self._clean(said.reason)[:LONGEST_REASON], problem=self._clean(said.problem))

    def _clean(self, text: str) -> str:
        return self.without_secret(storable(text))


def _rejection(reply: "Reply") -> Said:
    status, text = reply.status, reply.body.decode(errors="replace")
    if status in (401, 403):  # The reply may quote a part of the key.
        return Said(problem=f"The endpoint refused the key or its rights ({status}).", tokens=0, fatal=True)
    if status == 402 or (status == 429 and "insufficient_quota" in text):
        return Said(problem=f"The account at the endpoint has no credit left ({status}).", tokens=0, fatal=True)
    failure = reply.failure()
    if status in (400, 413, 422):
        hint = next((f" {hint}" for word, hint in _HINTS.items() if word in text), "")
        return Said(problem=f"{failure}{hint}", tokens=0, answered=True)
    if not failure.passing and status < 500:
        return Said(problem=f"{failure} Check the base URL and the model's name.", tokens=0, fatal=True)
    # After a server's error or a gateway's time-out, the model may have done the work and charged for it.
    tokens = 0 if status in (429, 503) else None
    return Said(problem=str(failure), tokens=tokens, passing=True, wait=failure.wait)


def _completion(body: bytes, top: int) -> Said:
    try:
        reply = json.loads(body)
        choice = reply["choices"][0]
        ending, refusal, content = choice.get("finish_reason"), *map(choice["message"].get, ("refusal", "content"))
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError):
        return Said(problem="The reply was not a chat completion. Check the base URL.")
    said = Said(tokens=_usage(reply.get("usage")), answered=True)
    if refusal or ending == "content_filter":
        return replace(said, problem="The model refused to answer.")
    if ending == "length":
        return replace(said, problem="The answer was cut off. Allow more tokens for an answer.")
    if ending not in FINISHED:
        return replace(said, problem="The model did not finish its answer.")
    # A problem never quotes the answer, since a lead who reads it may yet judge the item.
    answer = _object_in(content) if isinstance(content, str) else {}
    grade, reason = answer.get("grade"), answer.get("reason", "")
    if "grade" not in answer or not isinstance(reason, str):
        return replace(said, problem="The answer was not one JSON object with a grade and a reason.")
    if type(grade) is not int or not 0 <= grade <= top:
        return replace(said, problem=f"The grade was not a whole number from 0 to {top}.")
    return replace(said, grade=grade, reason=reason.strip())


def _object_in(content: str) -> dict[str, Any]:
    """Only a whole answer counts: an object amid prose could be one that the model quotes from the page."""
    text = content.strip()
    if text.startswith("<think>"):
        text = text.partition("</think>")[2].strip()
    if wrapped := _WRAPPED.fullmatch(text):
        text = wrapped[1]
    try:
        found = json.loads(text, object_pairs_hook=lambda pairs: dict(pairs) if len(dict(pairs)) == len(pairs) else {})
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def _usage(usage: Any) -> int | None:
    """Some servers leave it out, or fill it with zeros."""
    names = ("prompt_tokens", "completion_tokens", "total_tokens")
    counts = [usage.get(name) if isinstance(usage, dict) else None for name in names]
    prompt, completion, total = (each if type(each) is int and 0 < each < 10**9 else 0 for each in counts)
    return max(total, prompt + completion) if total or (prompt and completion) else None
