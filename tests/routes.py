"""Every route of the product, found from the URL configuration so that a new one is covered unasked."""

import re
from dataclasses import dataclass
from itertools import product
from urllib.parse import urldefrag, urljoin

from django.urls import URLResolver, get_resolver, reverse
from selectolax.lexbor import LexborHTMLParser


@dataclass(frozen=True)
class Route:
    name: str
    arguments: tuple
    access: object

    def urls(self, samples):
        """The route with every combination of its arguments' samples."""
        unknown = set(self.arguments) - samples.keys()
        assert not unknown, f"add samples of {unknown} to tests/world.py, so that '{self.name}' is covered"
        values = product(*(samples[name] for name in self.arguments))
        return [reverse(self.name, kwargs=dict(zip(self.arguments, each, strict=True))) for each in values]


def routes(resolver=None, inherited=()):
    for pattern in (resolver or get_resolver()).url_patterns:
        arguments = (*inherited, *pattern.pattern.converters)
        if isinstance(pattern, URLResolver):
            yield from routes(pattern, arguments)
        else:
            yield Route(pattern.name, arguments, getattr(pattern.callback, "access", None))


def text_of(response):
    body = b"".join(response.streaming_content) if response.streaming else response.content
    return body.decode(errors="replace")


def crawl(client, samples):
    """Fetch every route, and every link found on the way. Returns each URL's status, headers and body."""
    waiting, seen = [url for route in routes() for url in route.urls(samples)], {}
    for url in waiting:
        if url in seen:
            continue
        response = client.get(url)
        seen[url] = response.status_code, dict(response.headers), text_of(response)
        links = (node.attributes["href"] for node in LexborHTMLParser(seen[url][2]).css("a[href]"))
        found = (urldefrag(urljoin(url, link)).url for link in links)
        waiting += [link for link in found if re.match(r"/(?!/|static/)", link) and "back=" not in link]
    return seen
