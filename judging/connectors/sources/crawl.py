"""A site's pages, found by following its links."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import urlsplit

from judging.connectors.sources.website import SiteSettings, Website
from judging.formats import webpages


class Crawl(Website):
    kind, label = "crawl", "Crawl"
    about = "Follows the links of a site from one page. For a site with no sitemap."

    class Settings(SiteSettings):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options)
            self.fields["url"].label = "First page"
            self.fields["url"].help_text = "Such as https://example.org/docs/. No other site is called."
            self.fields["within"].help_text = "Such as /docs/. The first page's folder, if left blank."

    def first_pages(self) -> Iterable[str]:
        url, reply = self.needed(self.on_site(self.settings["url"]))
        self.within = self.within or urlsplit(url).path.rpartition("/")[0] + "/"
        if url.removeprefix(self.origin).startswith(self.within):
            return [url]
        links = map(self.on_site, self.onward(url, reply.body.decode(errors="replace")))
        return [link for link in links if link.removeprefix(self.origin).startswith(self.within)]

    def onward(self, url: str, html: str) -> Iterable[str]:
        return webpages.links_of(url, html)
