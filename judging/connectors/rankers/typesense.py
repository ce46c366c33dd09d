"""Typesense."""

from typing import Any

from django import forms

from judging.connectors.rankers import web
from judging.connectors.rankers.base import Request
from judging.connectors.rankers.fields import WeightsField
from workbench.reach import CallFailed

HEAVIEST = 127


class TypesenseWeights(WeightsField):
    def cleaned(self, name: str, value: Any) -> float:
        if not (weight := super().cleaned(name, value)).is_integer() or weight > HEAVIEST:
            raise forms.ValidationError(f"The weight of '{name}' must be a whole number from 0 to {HEAVIEST}.")
        return weight


class TypesenseSettings(web.WebSettings):
    url = web.address_field("https://search.example.org:8108")
    collection = forms.CharField()
    weights = TypesenseWeights(
        initial={"title": 2.0, "text": 1.0}, help_text="The fields to search, as title=2, text=1."
    )
    parameters = web.parameters_field('{"num_typos": 1, "filter_by": ["version:={{version}}"]}')


def _backticked(text: str) -> str:
    if "`" in text or text.endswith("\\"):
        raise CallFailed(f"'{text}' cannot be quoted in a Typesense filter.")
    return f"`{text}`"


class Typesense(web.WebEngine):
    kind = "typesense"
    label = "Typesense"
    about = "Searches a collection by weighted fields."
    secret_label = "API key"
    Settings = TypesenseSettings
    has_weights = True
    languages = {"filter_by": _backticked, "sort_by": _backticked}

    def credential(self) -> dict[str, str]:
        return {"X-TYPESENSE-API-KEY": self.secret}

    def ask(self, request: Request) -> Any:
        weights = sorted(self.settings["weights"].items(), key=lambda pair: (-pair[1], pair[0]))
        sent = self.parameters(request) | {
            "q": request.query,
            "query_by": ",".join(name for name, _ in weights),
            "query_by_weights": ",".join(f"{weight:.0f}" for _, weight in weights),
            "page": 1,
            "per_page": request.depth,  # The server refuses more than it allows.
            "enable_analytics": False,
        }
        if isinstance(filters := sent.get("filter_by"), list):
            sent["filter_by"] = " && ".join(f"({each})" for each in filters)
        # It reads one value for each name, with commas in place of a list.
        sent = {name: ",".join(map(str, each)) if isinstance(each, list) else each for name, each in sent.items()}
        url = f"{self.settings['url']}/collections/{web.segment(self.settings['collection'])}/documents/search"
        return self.call("GET", url, params=web.flat(sent)).json()

    def records(self, reply: Any, request: Request) -> list[Any]:
        if reply.get("search_cutoff"):
            raise web.partial("the search was cut off at its time limit")
        groups = reply["grouped_hits"] if "grouped_hits" in reply else [{"hits": [hit]} for hit in reply["hits"]]
        web.refuse_cut(len(groups), reply["found"], request)
        return [{"highlight": hit.get("highlight")} | hit["document"] for group in groups for hit in group["hits"]]
