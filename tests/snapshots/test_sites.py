import gzip
import subprocess
import sys
import threading
import time

import pytest

from judging.domain.snapshots.sources import freeze_now, start_freezing
from tests.install import MANAGE
from tests.mocks import MockServer, Response
from tests.snapshots.making import freeze, page, save, texts, toml
from workbench.jobs import progress, running


class Site(MockServer):
    def __init__(self, pages):
        super().__init__(lambda received: self.answer(received.path))
        self.pages = pages

    def answer(self, path):
        reply = self.pages.get(path, Response(status=404))
        return reply() if callable(reply) else reply

    @property
    def asked(self):
        return [each.path for each in self.received]

    def frozen(self, project):
        return {doc.removeprefix(self.url): text for doc, text in texts(project).items()}

    def crawl(self, project, start="/", **settings):
        return freeze(project, "crawl", **{"url": self.url + start, "per_second": 1000} | settings)

    def sitemap(self, project, start="/sitemap.xml", **settings):
        return freeze(project, "sitemap", url=self.url + start, per_second=1000, **settings)


def linking(text, *links):
    return page(text + "".join(f'<a href="{link}"></a>' for link in links))


def moved(to):
    return Response(status=301, headers={"Location": to})


def listing(*urls, root="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc> {url} </loc></{entry}>" for url in urls)
    return f'\n<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


def three_pages():
    return {"/": linking("Home", "a", "b"), "/a": page("A"), "/b": page("B")}


def test_a_crawl_keeps_to_its_site_its_folder_and_robots_txt(project):
    with Site({}) as other, Site({}) as site:
        links = ["a#part", "old", "away", "secret", "dead", "../blog/", "x.pdf", "mailto:a@example.org", other.url]
        site.pages = {
            "/robots.txt": "User-agent: *\nDisallow: /docs/secret*",
            "/docs": moved("/docs/"),
            "/docs/": linking("Home", *links, "sly", "stub", "http://["),
            "/docs/a": Response("Привет".encode("koi8-r"), headers={"Content-Type": "text/html; charset=koi8-r"}),
            "/docs/old": moved("new"),
            "/docs/new": page("New"),
            "/docs/away": moved(f"{other.url}/docs/"),
            "/docs/sly": moved("/docs/secret2"),
            "/docs/stub": page("Moved", '<meta http-equiv="refresh" content="0;url=new">'),
        }
        job = site.crawl(project, "/docs", secret="token-of-the-site")
    assert site.frozen(project) == {"/docs/": "Home", "/docs/a": "Привет", "/docs/new": "New"}
    assert other.asked == [] and not {"/blog/", "/docs/secret", "/docs/secret2", "/docs/x.pdf"} & {*site.asked}
    assert {each.headers["Authorization"] for each in site.received} == {"Bearer token-of-the-site"}
    for said in ("2 addresses that robots.txt forbids", "1 address on another site", "(404 or 410)"):
        assert said in " ".join(job.notes)


def test_a_page_with_several_addresses_is_frozen_once_and_a_false_canonical_link_loses_nothing(project):
    def claiming(text, canonical):
        return page(text, f'<link rel="canonical" href="{canonical}">')

    home = linking("Home", "index.html", "a?sort=up", "a", "print/a", "b", "c")
    pages = {
        "/a": page("A"),
        "/print/a": claiming("A", "/a"),
        "/b": claiming("B", "/"),
        "/c": claiming("C", "file:///c"),
    }
    with Site(pages | {"/": home, "/index.html": home}) as site:
        site.crawl(project)
    assert site.frozen(project) == {"/": "Home", "/a": "A", "/b": "B", "/c": "C"}


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Response(status=503), "503"),
        (Response(status=403), "403"),
        (Response(b""), "empty"),
        (Response([b"<p>Cut"].__iter__(), headers={"Content-Length": 99}), "The call failed"),
        (moved("/b"), "circle"),
    ],
    ids=["busy", "forbidden", "empty", "cut", "circle"],
)
def test_a_failed_page_freezes_nothing_and_a_retry_fetches_only_that_page(project, reply, cause):
    with Site(three_pages() | {"/b": reply}) as site:
        job = site.crawl(project)
        assert (job.state, project.snapshots.count()) == ("failed", 0)
        assert cause in job.steps.get(failed=True, name=f"{site.url}/b").value
        site.pages["/b"] = page("B")
        site.crawl(project, resume=True)
    assert site.frozen(project) == {"/": "Home", "/a": "A", "/b": "B"}
    assert site.asked.count("/a") == 1


def test_a_page_that_is_broken_for_good_can_be_left_out(project):
    with Site(three_pages() | {"/b": Response(status=500)}) as site:
        site.crawl(project, exclude=["/b*"])
    assert site.frozen(project) == {"/": "Home", "/a": "A"}


def test_a_passing_fault_is_waited_out(project):
    replies = [page("B"), Response(status=429, headers={"Retry-After": 0})]
    with Site(three_pages() | {"/b": replies.pop}) as site:
        site.crawl(project)
    assert site.frozen(project)["/b"] == "B"


def test_reaching_the_page_limit_freezes_nothing_and_a_raised_limit_goes_on(project):
    with Site(three_pages()) as site:
        assert "more than the limit of 2 pages" in site.crawl(project, most_pages=2).summary
        assert not project.snapshots.exists()
        site.crawl(project, most_pages=3, resume=True)
    assert (len(site.frozen(project)), site.asked.count("/a")) == (3, 1)


def test_a_removed_page_is_named(project):
    with Site(three_pages()) as site:
        site.crawl(project)
        del site.pages["/b"]
        assert f"1 document ('{site.url}/b')" in site.crawl(project).notes[-1]


@pytest.mark.parametrize(("robots", "per_second"), [("", 10), ("User-agent: *\nCrawl-delay: 0.1", 1000)])
def test_requests_keep_to_the_rate_and_to_the_sites_own_delay(project, robots, per_second):
    times = []
    with Site({"/robots.txt": robots, "/": linking("Home", "a", "b", "c", "d")}) as site:
        site.pages |= {f"/{n}": lambda: times.append(time.monotonic()) or page("Page") for n in "abcd"}
        site.crawl(project, per_second=per_second)
    assert times[3] - times[0] > 0.2


@pytest.mark.parametrize(
    ("robots", "cause"),
    [(Response(status=503), "robots.txt: The reply was 503"), ("User-agent: *\nDisallow: /", "forbids")],
)
def test_no_page_is_fetched_without_the_leave_of_robots_txt(project, robots, cause):
    with Site(three_pages() | {"/robots.txt": robots}) as site:
        assert cause in site.crawl(project).summary
    assert set(site.asked) == {"/robots.txt"}


def test_a_sitemap_is_found_through_robots_txt_and_read_through_its_index(project):
    with Site(three_pages() | {"/a": linking("A", "b")}) as site:
        site.pages |= {
            "/robots.txt": f"Sitemap: {site.url}/maps.xml",
            "/maps.xml": listing("/maps.xml", "/one.xml.gz", "/two.txt", root="sitemapindex", entry="sitemap"),
            "/one.xml.gz": gzip.compress(listing(f"{site.url}/a", "file:///a").encode()),
            "/two.txt": f"{site.url}/a\r\n{site.url}/c\r\n",
            "/c": page("C"),
        }
        site.sitemap(project, "/")
    assert site.frozen(project) == {"/a": "A", "/c": "C"}


@pytest.mark.parametrize(
    ("sitemap", "cause"),
    [
        (listing("/a")[:-5], "not a whole sitemap"),
        ('<!DOCTYPE urlset [<!ENTITY a "a">]><urlset>&a;</urlset>', "declares XML entities"),
        ("<html></html>", "opens with <html>"),
        (listing("/lost.xml", root="sitemapindex"), "lost.xml: the reply was 404"),
        (listing(), "no page to freeze"),
        (gzip.compress(bytes(53_000_000), 1), "more than the 50 MB"),
    ],
    ids=["cut", "entities", "html", "lost part", "empty", "huge"],
)
def test_a_sitemap_that_cannot_be_read_whole_freezes_nothing(project, sitemap, cause):
    with Site(three_pages() | {"/sitemap.xml": sitemap}) as site:
        assert cause in site.sitemap(project).summary
    assert not project.snapshots.exists()


def test_the_server_calls_a_private_site_only_if_the_operator_allows_it(project, monkeypatch):
    monkeypatch.delenv("WORKBENCH_ALLOW_PRIVATE", raising=False)
    with Site(three_pages()) as site:
        job = start_freezing(save(project, "crawl", url=site.url, per_second=1000), "", by="lee", onward="")
        running.run(job.pk)
        job.refresh_from_db()
        assert "private network" in job.summary and site.asked == []


def test_a_cancelled_crawl_stores_nothing_and_can_go_on(project, monkeypatch):
    monkeypatch.setattr(progress, "EVERY", 0)
    keep = progress.Progress.keep

    def cancelling(self, name, value):
        keep(self, name, value)
        if name.endswith("/a"):
            running.cancel(self.job)

    with Site(three_pages()) as site:
        with monkeypatch.context() as patch:
            patch.setattr(progress.Progress, "keep", cancelling)
            assert site.crawl(project).state == "cancelled"
        assert "/b" not in site.asked and not project.snapshots.exists()
        freeze_now(project.sources.get(), "later", resume=True)
    assert (project.snapshots.get().name, len(site.frozen(project))) == ("later", 3)


def test_a_source_file_takes_its_credential_from_the_environment(project, workbench, tmp_path, monkeypatch):
    monkeypatch.setenv("DOCS_LOGIN", "ann:sesame")
    with Site(three_pages()) as site:
        (tmp_path / "live.toml").write_text(
            toml(source="crawl", url=site.url, per_second=1000, secret_env="DOCS_LOGIN")
        )
        workbench("import", "source", "docs", tmp_path / "live.toml")
        assert "'june' holds 3 documents" in workbench("freeze", "docs", "live", "--name", "june").out
    assert site.received[0].headers["Authorization"] == "Basic YW5uOnNlc2FtZQ=="
    assert "It has 'live'" in workbench("freeze", "docs", "dead", status=2).err


@pytest.mark.usefixtures("ready_install")
def test_a_crawl_that_is_killed_goes_on_from_the_pages_that_it_has(install, tmp_path):
    reached, killed = threading.Event(), threading.Event()

    def slow():
        time.sleep(progress.EVERY)
        return page("A")

    def hanging():
        reached.set()
        killed.wait(60)
        return page("B")

    with Site(three_pages() | {"/a": slow, "/b": hanging}) as site:
        (tmp_path / "live.toml").write_text(toml(source="crawl", url=site.url, per_second=1000))
        install.run("project", "create", "docs")
        install.run("import", "source", "docs", tmp_path / "live.toml")
        with subprocess.Popen([sys.executable, MANAGE, "freeze", "docs", "live"], env=install.environment) as process:
            reached.wait(60)
            process.kill()
        killed.set()
        assert "holds 3 documents" in install.run("freeze", "docs", "live", "--resume").stdout
    assert (site.asked.count("/a"), site.asked.count("/b")) == (1, 2)


def test_listed_pages_that_all_lead_to_a_sign_in_form_freeze_nothing(project):
    walled = {f"/{name}": moved(f"/login?next={name}") for name in "abc"}
    with Site(walled | {"/open": page("Open"), "/login": page("Sign in")}) as site:
        site.pages["/sitemap.xml"] = listing(*(site.url + path for path in ("/open", *walled)))
        assert "may be a sign-in page" in site.sitemap(project).summary
    assert not project.snapshots.exists()
