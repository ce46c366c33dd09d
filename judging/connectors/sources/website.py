"""What a sitemap and a crawl share: fetching one site's pages politely, and missing none unnoticed."""

import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from email.message import Message
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote, urlsplit

from django import forms

from judging.connectors.rankers.fields import AddressField
from judging.connectors.sources.base import Source, Steps, patiently, pause, selector_field
from judging.formats import limits, webpages
from judging.formats import source as files
from judging.formats.records import DocumentRecord
from workbench.errors import BadFile, Refused
from workbench.forms import LinesField
from workbench.reach import CallFailed
from workbench.wording import count, some

if TYPE_CHECKING:
    from workbench.outbound import Reply

REDIRECTS, GONE = (301, 302, 303, 307, 308), (404, 410)
WALLED_FROM = 3
MOST_REDIRECTS, MOST_FAILURES_IN_A_ROW = 10, 10
REQUESTS_PER_PAGE = 5  # With redirects and dead links. It ends a walk that finds addresses but no pages.
SITEMAP_BYTES = 52_428_800  # The protocol's own limit.
NOT_A_PAGE = re.compile(
    r"\.(?:png|jpe?g|gif|svg|webp|ico|pdf|epub|zip|t?gz|bz2|xz|tar|whl|jar|exe|dmg|msi|deb|rpm|mp[34]|webm|woff2?)$",
    re.IGNORECASE,
)
Visit = dict[str, str]  # One of "html", "redirect" and "left out".


class SiteSettings(forms.Form):
    url = AddressField(template=True)
    within = forms.CharField(label="Only paths that start with", required=False, max_length=1000)
    exclude = LinesField(
        label="Leave out",
        required=False,
        max_length=50_000,
        help_text="Paths, one to a line, where * stands for anything: /blog/* or *?page=*",
    )
    selector = selector_field()
    most_pages = forms.IntegerField(
        label="Page limit",
        initial=5000,
        min_value=1,
        max_value=limits.SITE_FILES,
        help_text="If the site has more, nothing is frozen, and you can raise the limit and go on.",
    )
    per_second = forms.FloatField(
        label="Requests a second",
        initial=5,
        min_value=0.01,
        max_value=1000,
        help_text="Fewer, if the site's robots.txt asks for that.",
    )

    def clean_within(self) -> str:
        if (within := self.cleaned_data["within"]) and not within.startswith("/"):
            raise forms.ValidationError("Enter a path that starts with /, such as /docs/.")
        return within


class Website(Source):
    """A subclass says where to start, and which pages a page leads on to."""

    secret_label = "user:password, or a bearer token"
    has_aliases = True

    def first_pages(self) -> Iterable[str]:
        raise NotImplementedError

    def onward(self, url: str, html: str) -> Iterable[str]:
        return ()

    def documents(self, steps: Steps) -> Iterator[DocumentRecord]:
        from workbench.outbound import Caller

        self.steps, self.origin, self.within = steps, _origin(self.settings["url"]), self.settings["within"]
        self.caller = self.resources.enter_context(Caller(self.reach, most_bytes=SITEMAP_BYTES))
        self.left_out: dict[str, list[str]] = defaultdict(list)
        self.position = "Reading robots.txt", 0, 0
        self.interval, self.next_at = 1 / self.settings["per_second"], 0.0
        self._read_robots()
        pages = self._walk()
        self.notes.extend(
            f"Left out {count(len(urls), 'address', 'addresses')} {why}: {some(urls, 3)}."
            for why, urls in self.left_out.items()
        )
        if not pages:
            raise Refused(" ".join(["There is no page to freeze.", *self.notes]))
        return (DocumentRecord(0, url, url, html=html) for url, html in pages.items())

    def on_site(self, url: str) -> str:
        """The address in one spelling, or nothing if it is on another site."""
        with suppress(ValueError):
            origin, parts = _origin(url), urlsplit(url)
            # Sitemaps and old links often say http of a site that has moved to https.
            if self.origin in (origin, origin.replace("http:", "https:", 1)):
                rest = (parts.path or "/") + f"?{parts.query}" * bool(parts.query)
                return self.origin + quote(rest, safe="/?%:@!$&'()*+,;=[]")
        return ""

    def follow(self, url: str, *, obeying: bool = True) -> tuple[str, "Reply"]:
        """Where the redirects lead, and the reply there. It is a redirect only if that leaves the site."""
        for _ in range(MOST_REDIRECTS):
            if obeying and not self._allowed(url):
                raise Refused(f"The site's robots.txt forbids {url}. Allow the agent JudgingWorkbench there.")
            try:
                reply = self._get(url)
            except CallFailed as error:
                raise Refused(f"{url}: {error}") from None
            if not (target := self.on_site(_redirect(url, reply))):
                return url, reply
            url = target
        raise Refused(f"{url} redirects in a circle.")

    def needed(self, url: str) -> tuple[str, "Reply"]:
        url, reply = self.follow(url)
        if target := _redirect(url, reply):
            raise Refused(f"{url} redirects to another site, {target[:200]}. If the pages are there, use that address.")
        if reply.status != 200:
            raise Refused(f"{url}: the reply was {reply.status}.")
        return url, reply

    def _read_robots(self) -> None:
        from protego import Protego

        from workbench.outbound import AGENT

        url, reply = self.follow(f"{self.origin}/robots.txt", obeying=False)
        if reply.status >= 500:
            raise Refused(f"{url}: the reply was {reply.status}, so what may be fetched is not known.")
        robots = Protego.parse(reply.body[:500_000].decode("utf-8-sig", "replace") if reply.status == 200 else "")
        self._allowed = lambda url: robots.can_fetch(url, AGENT)
        self.sitemaps = list(robots.sitemaps)
        self.interval = max(self.interval, robots.crawl_delay(AGENT) or 0)

    def _walk(self) -> dict[str, str]:
        waiting: list[str] = []
        seen: set[str] = set()

        def add(urls: Iterable[str], *, is_listed: bool) -> None:
            for found in urls:
                if (url := self.on_site(found) or found) not in seen:
                    seen.add(url)
                    if not (why := self._unwanted(url, is_listed)):
                        waiting.append(url)
                    elif why != "-":
                        self.left_out[why].append(url)

        add(self.first_pages(), is_listed=True)
        listed = set(waiting)
        most, visits = self.settings["most_pages"], dict(self.steps.kept())
        too_many = Refused(
            f"The site has more than the limit of {count(most, 'page')}, so nothing was frozen: the rest would count "
            "as removed. Raise the limit or leave some paths out, and try again."
        )
        if len(waiting) > most * REQUESTS_PER_PAGE:
            raise too_many
        pages: dict[str, str] = {}
        redirects: dict[str, str] = {}
        failed: dict[str, str] = {}
        in_a_row = size = 0
        for done, url in enumerate(waiting):
            self.position = "Fetching pages", done, len(waiting)
            self._tick()
            if (visit := visits.get(url)) is None:
                try:
                    visit, in_a_row = self._visit(url), 0
                except (CallFailed, BadFile) as error:
                    failed[url] = self.without_secret(str(error))
                    if (in_a_row := in_a_row + 1) == MOST_FAILURES_IN_A_ROW:
                        break
                    continue
                if "redirect" not in visit:  # It may be the way to a failure, and so what was mended.
                    self.steps.keep(url, visit)
            if html := visit.get("html"):
                pages[url], size = html, size + len(html)
                add(self.onward(url, html), is_listed=False)
            elif target := visit.get("redirect"):
                redirects[url] = self.on_site(target)
                add([target], is_listed=True)
            else:
                self.left_out[visit["left out"]].append(url)
            if len(pages) > most or done >= most * REQUESTS_PER_PAGE + MOST_REDIRECTS:
                self.steps.report("Stopping")
                raise too_many
            if size > limits.SITE_BYTES:
                raise Refused(f"The pages come to more than {limits.SITE_BYTES / 1e9:g} GB. Leave some paths out.")
        failed |= self._walled(redirects, listed)
        self._refuse(failed | dict.fromkeys(_circling(redirects), "It redirects in a circle."))
        return pages

    def _walled(self, redirects: dict[str, str], listed: set[str]) -> dict[str, str]:
        """Listed pages that all lead to one unlisted page, as they do to a sign-in form."""
        sent_to = defaultdict(list)
        for url, target in redirects.items():
            if url in listed and target and target not in listed:
                sent_to[target.partition("?")[0]].append(url)
        return {
            url: f"It redirects to {target}, as do other listed pages. That may be a sign-in page."
            for target, urls in sent_to.items()
            for url in urls
            if len(urls) >= WALLED_FROM
        }

    def _refuse(self, failed: dict[str, str]) -> None:
        for url, cause in failed.items():
            self.steps.fail(url, cause)
        self.steps.report("Checking")  # A new stage saves the steps.
        for url, cause in failed.items():
            raise Refused(
                f"{count(len(failed), 'page')} could not be fetched and would count as removed, so nothing was frozen. "
                f"Try again, or add what is broken for good to the paths to leave out. The first is {url}: {cause}"
            )

    def _unwanted(self, url: str, is_listed: bool) -> str:
        """Why not to fetch it; "-" if that goes without saying."""
        if not self.on_site(url):
            return "on another site" if is_listed else "-"
        path = url.removeprefix(self.origin)
        spellings = (path, unquote(path), url)
        if not any(each.startswith(self.within or "/") for each in spellings):
            return f"outside {self.within}" if is_listed else "-"
        patterns = (each.replace("[", "[[]").replace("?", "[?]") for each in self.settings["exclude"])
        if any(fnmatchcase(each, pattern) for pattern in patterns for each in spellings):
            return "as the settings ask"
        if NOT_A_PAGE.search(path.partition("?")[0]):
            return "with a name like a file's" if is_listed else "-"
        if len(url) > limits.BYTES["url"]:
            return f"of more than {limits.BYTES['url']:,} bytes"
        return "" if self._allowed(url) else "that robots.txt forbids"

    def _visit(self, url: str) -> Visit:
        reply = self._get(url)
        if target := _redirect(url, reply):
            return {"redirect": target}
        if reply.status in GONE:
            return {"left out": "that the site says it does not have (404 or 410)"}
        if reply.status != 200:
            raise CallFailed(f"The reply was {reply.status}.")
        described = Message()
        described["Content-Type"] = reply.headers.get("content-type", "text/html")
        if described.get_content_type() not in ("text/html", "application/xhtml+xml"):
            return {"left out": "with content that is not HTML"}
        if len(reply.body) > limits.CELL_BYTES:
            raise CallFailed(f"The page is over the limit of {limits.CELL_BYTES / 1e6:g} MB.")
        if not reply.body.strip():
            raise CallFailed("The reply was empty.")
        html = _decoded(reply.body, described.get_content_charset())
        if target := webpages.head_of(html).redirect:
            target = webpages.absolute(url, target)
            if target and self.on_site(target) != url:
                return {"redirect": target}
        if webpages.is_generated(urlsplit(url).path, html):
            return {"left out": "of a generated index, search or error page"}
        return {"html": html}

    def _get(self, url: str) -> "Reply":
        from workbench.outbound import PASSING

        def once() -> "Reply":
            pause(self.next_at - time.monotonic(), self._tick)
            self.next_at = time.monotonic() + self.interval
            reply = self.caller.call("GET", url, headers=self.authorization("Bearer"))
            # An error page says nothing useful, and might quote the credential.
            return replace(reply, body=b"").checked() if reply.status in PASSING else reply

        return patiently(once, self._tick)

    def _tick(self) -> None:
        self.steps.report(*self.position)


def _origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.lower()}".removesuffix(
        {"http": ":80", "https": ":443"}.get(parts.scheme, "")
    )


def _redirect(url: str, reply: "Reply") -> str:
    location = reply.headers.get("location") if reply.status in REDIRECTS else None
    return webpages.absolute(url, location) if location else ""


def _circling(redirects: dict[str, str]) -> Iterator[str]:
    for url, target in redirects.items():
        for _ in range(MOST_REDIRECTS):
            target = redirects.get(target, "")
        if target:
            yield url


def _decoded(body: bytes, charset: str | None) -> str:
    with suppress(LookupError, ValueError):
        body = body.decode(charset or "").encode("utf-8-sig")
    return files.Source("", body).text
