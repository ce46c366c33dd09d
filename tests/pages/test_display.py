import pytest
from selectolax.lexbor import LexborHTMLParser

from judging.domain.content.display import body_of
from judging.models import Document


def shown(html, anchor="", hosts=()):
    return body_of(Document(html=html, url="https://docs.example.org/guide/page"), anchor, list(hosts))


@pytest.mark.parametrize(
    ("html", "marked"),
    [
        ("<h2>Before</h2><h2 id=x>Title</h2>bare <p>text</p><h3>Sub</h3><h2>After</h2>", "Title bare text Sub"),
        ("<section id=x><h2>Title</h2><p>text</p></section><p>After</p>", "Title text"),
        ("<dl><dt id=x>term</dt><dd>meaning</dd><dt>other</dt><dd>no</dd></dl>", "term meaning"),
        ("<table><tr><td>no</td></tr><tr id=x><td>one</td><td>two</td></tr></table>", "one two"),
        ("<ul><li>no</li><li id=x>yes</li></ul>", "yes"),
        ("<p data-section>forged</p><p id=x>real</p>", "real"),
    ],
)
def test_exactly_the_anchors_section_is_marked(html, marked):
    body = shown(html, "x")
    nodes = LexborHTMLParser(body.html).css("[data-section]")
    assert body.has_anchor and " ".join(node.text(separator=" ") for node in nodes).split() == marked.split()


def test_images_load_only_from_allowed_hosts():
    sources = ["https://cdn.example.org/a.png", "https://cdn.example.org@other.example/b", "//other.example/c", "d.png"]
    body = shown(
        "".join(f'<img src="{source}" alt="{at}">' for at, source in enumerate(sources)), hosts=["cdn.example.org"]
    )
    assert [node.attributes["src"] for node in LexborHTMLParser(body.html).css("img")] == sources[:1]
    assert "[image: 3]" in body.html


def test_links_lead_to_the_live_site_and_never_to_a_script_or_the_workbench():
    body = shown(
        '<a href="/accounts/logout/">a</a><a href=" javascript:alert(1)">b</a><a href="data:text/html,x">c</a>'
    )
    links = [node.attributes.get("href") for node in LexborHTMLParser(body.html).css("a")]
    assert links == ["https://docs.example.org/accounts/logout/", None, None]


def test_a_page_keeps_its_direction_and_plain_text_stays_text():
    assert shown('<html dir="RTL"><body><p>שלום</p>').direction == "rtl"
    assert "List&lt;String&gt;" in body_of(Document(text="List<String>"), "", []).html
