import pytest

from judging.domain.content.nesting import shallow_page
from judging.domain.content.pages import Page
from judging.domain.content.texts import own_titles, short_title
from judging.formats.records import DocumentRecord
from workbench.errors import BadFile


@pytest.mark.parametrize(
    "html",
    [
        "<nav>Menu</nav><main><p>Read<p>this</main><div>Footer</div>",
        "<div>Menu</div><div role=main>Read <b>th</b>is<script>code()</script></div>",
        "<header>Site</header><div class=sidebar>Menu</div><p>Read<br>this<footer>Legal</footer>",
        "<div class=navheader>Prev</div><h1>Read<a class=headerlink>¶</a></h1>this<p hidden>Not shown",
    ],
)
def test_a_pages_text_is_what_is_visible_in_its_main_content(html):
    assert Page(html).text() == "Read this"


@pytest.mark.parametrize(
    "section",
    [
        "<h2 id=x>Keys</h2><p>One<h3>Two</h3>",
        "<h2><a name=x></a>Keys</h2><p>One Two",
        "<a id=x></a><h2>Keys</h2><p>One Two</p>",
        "<section id=x><h2>Keys</h2><p>One Two</section>",
        "<section id=other><span id=x></span><h2>Keys</h2><p>One Two</section>",
        "<div id=x><div><div><h2>Keys</h2></div></div><p>One Two</div>",
        "<div><h2 id=x>Keys</h2></div><p>One Two</p>",
        "<dl><dt id=x>Keys<dt>One<dd>Two<dt>Next<dd>More</dl>",
        "<dl><dt><span>Keys<a id=x></a></span><dd>One Two<dt>Next<dd>More</dl>",
        "<p>Keys <code id=x>One</code> Two</p><p>More</p>",
    ],
)
def test_an_anchor_leads_to_its_own_section_and_no_further(section):
    page = Page(f"<main><h1>Title</h1><p>Before</p>{section}<h2>After</h2><p>End</p></main>")
    assert page.text("x") == "Keys One Two"


@pytest.mark.parametrize("anchor", ["absent", "empty"])
def test_an_anchor_that_leads_to_no_text_reads_as_the_whole_page(anchor):
    assert Page("<div><p>One</p><a id=empty></a></div><p>Two").text(anchor) == "One Two"


@pytest.mark.parametrize("shape", ["{} — Acme 2.1 docs", "Acme | {}", "Acme v2: {}", "{} - Guide - Acme"])
def test_a_title_loses_the_site_name_that_all_pages_share(shape):
    assert own_titles([shape.format(name) for name in ("Install", "Use")]) == ["Install", "Use"]


@pytest.mark.parametrize("own", ["json — JSON: a guide", "a | b", "Use"])
def test_a_title_is_shown_with_its_own_separators(own):
    titles = [f"Acme » {name} — 2.1 docs" for name in (own, "Install")]
    assert short_title(titles[0], own_titles(titles)[0]) == own


def test_a_title_keeps_what_only_some_pages_share():
    assert own_titles(["A - v1", "B - v1", "A - v2", "B - v2"]) == ["A | v1", "B | v1", "A | v2", "B | v2"]


@pytest.mark.parametrize(
    ("html", "fault"),
    [
        ("<div>" * 300, "more than 256 levels"),
        ("<div>" * 300_000 + "</div>" * 300_000, "10,000 elements open"),
        ("<ul><li></span><!-- </ul> -->" * 100_000, "10,000 elements open"),
    ],
    ids=["deep", "too deep to parse", "stray end tags"],
)
def test_a_page_nested_too_deeply_is_refused(html, fault):
    with pytest.raises(BadFile, match=f"line 7: the HTML of 'deep' .*{fault}"):
        shallow_page(DocumentRecord(7, "deep", html=html))


def test_a_long_page_that_leaves_out_optional_end_tags_is_read():
    html = "<div>" * 240 + "<table>" + "<tr><td><p>x<br><b>y</b>" * 11_000
    assert len(shallow_page(DocumentRecord(1, "long", html=html)).text().split()) == 22_000
