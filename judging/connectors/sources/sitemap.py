"""A site's pages, as its sitemap lists them."""

import gzip
import io
import zlib
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from defusedxml import DefusedXmlException, ElementTree

from judging.connectors.sources.website import SITEMAP_BYTES, SiteSettings, Website
from judging.formats.webpages import absolute
from workbench.errors import Refused

MOST_SITEMAPS, MOST_LISTED = 1000, 2_000_000


class Sitemap(Website):
    kind, label = "sitemap", "Sitemap"
    about = "Fetches the pages that a site's sitemap lists."

    class Settings(SiteSettings):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options)
            self.fields["url"].label = "Sitemap or site"
            self.fields["url"].help_text = "Such as https://example.org/sitemap.xml. End with / to have it found."
            self.fields["within"].help_text = "Such as /docs/. Every page that is listed, if left blank."

    def first_pages(self) -> Iterator[str]:
        start, listed = self.on_site(self.settings["url"]), 0
        waiting = [start]
        if start.endswith("/"):
            named = self.sitemaps if urlsplit(start).path == "/" else []
            waiting = [absolute(start, each) for each in named] or [f"{start}sitemap.xml"]
        for done, sitemap in enumerate(waiting):
            self.position = "Reading sitemaps", done, len(waiting)
            if not self.on_site(sitemap):
                raise Refused(f"The sitemap {sitemap[:200]} is on another site. Give this site's own sitemap.")
            url, reply = self.needed(self.on_site(sitemap))
            is_index, locations = _read(url, reply.body)
            listed += len(locations)
            if listed > MOST_LISTED or len(waiting) + len(locations) * is_index > MOST_SITEMAPS:
                raise Refused(
                    f"The limits are {MOST_SITEMAPS:,} sitemaps and {MOST_LISTED:,} entries. Name one sitemap."
                )
            found = dict.fromkeys(absolute(url, each) for each in locations)
            if is_index:
                waiting += [each for each in found if each not in waiting]
            else:
                yield from found


def _read(url: str, body: bytes) -> tuple[bool, list[str]]:
    """Whether it lists other sitemaps, and what it lists."""
    try:
        if body.startswith(b"\x1f\x8b"):
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(SITEMAP_BYTES + 1)
        if len(body) > SITEMAP_BYTES:
            raise Refused(f"{url} unpacks to more than the 50 MB that a sitemap may have.")
        body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
        if body.startswith((b"http://", b"https://")):
            return False, body.decode(errors="replace").split()
        root = ElementTree.fromstring(body)
    except DefusedXmlException:
        raise Refused(f"{url} declares XML entities, which a sitemap has no need of. It was not read.") from None
    except (ElementTree.ParseError, EOFError, OSError, LookupError, ValueError, zlib.error) as error:
        raise Refused(f"{url} is not a whole sitemap ({error}). If the site has none, crawl it.") from None
    if (name := root.tag.rpartition("}")[2]) not in ("urlset", "sitemapindex"):
        raise Refused(f"{url} is not a sitemap: it opens with <{name[:40]}>. If the site has none, crawl it.")
    return name == "sitemapindex", [each.text.strip() for each in root.iterfind("*/{*}loc") if each.text]
