import io
import json

import pytest

from judging.domain.imports.importing import import_file, import_folder
from judging.formats import limits
from tests.data import public_data
from tests.projects import put
from tests.snapshots.making import frozen, page, section, tarred, texts, write, zipped
from workbench.errors import Refused

SITE = {
    "index.html": page("Home"),
    "Guide/Ünï code.html": page("Guide"),
    "007.md": "# Seven\nBond",
    "docs/search.html": page("How to search"),
    "search.html": page('<div id="search-results"></div>'),
    "genindex-A.html": page("A"),
    "old.html": page("Moved", '<meta http-equiv="Refresh" content="0; URL=index.html">'),
    "empty.md": "\n",
    "draft.md": "---\ndraft: true\n---\nSoon",
    "logo.png": b"\x89PNG\0",
    "robots.txt": "User-agent: *",
    "._index.html": b"\0\5\26\7",
    "__MACOSX/index.html": b"\0\5\26\7",
}
TEXTS = {
    "index.html": "Home",
    "Guide/Ünï code.html": "Guide",
    "007.md": "Seven Bond",
    "docs/search.html": "How to search",
}


def upload(project, data, name="site", **options):
    return import_file(project, "corpus", name, io.BytesIO(data), options=options)


def test_a_folder_gives_a_document_for_each_page_and_says_what_it_left_out(project, workbench, tmp_path):
    done = workbench("import", "corpus", "docs", write(tmp_path, SITE), "--base-url", "https://example.org/docs")
    assert texts(project) == TEXTS
    assert frozen(project)["Guide/Ünï code.html"].url == "https://example.org/docs/Guide/%C3%9Cn%C3%AF%20code.html"
    assert frozen(project)["007.md"].url == "https://example.org/docs/007/"
    for said in (
        "redirects: 'old.html'",
        "'genindex-A.html', 'search.html'",
        "drafts: 'draft.md'",
        "empty: 'empty.md'",
    ):
        assert said in done.err


@pytest.mark.parametrize("prefix", ["", "./", "site-1.2/"])
@pytest.mark.parametrize("pack", [zipped, tarred, lambda files: tarred(files, "w:gz")], ids=["zip", "tar", "tgz"])
def test_an_archive_of_a_folder_is_the_same_snapshot_as_the_folder(project, tmp_path, pack, prefix):
    import_folder(project, write(tmp_path, SITE), options={})
    assert not upload(project, pack({prefix + name: content for name, content in SITE.items()})).changed


def test_links_out_of_a_folder_or_an_archive_are_not_followed(project, tmp_path):
    write(tmp_path, {"site/a.html": page("A"), "private/b.html": page("Private")})
    for name, target in (("b.html", "../private/b.html"), ("more", "../private"), ("again.html", "a.html")):
        (tmp_path / "site" / name).symlink_to(target)
    assert "not followed: 'b.html', 'more'" in import_folder(project, tmp_path / "site", options={}).notes[0]
    assert texts(project) == {"a.html": "A", "again.html": "A"}
    upload(project, tarred({"c.html": page("C"), "../d.html": page("D")}, links=[("b.html", "../private/b.html")]))
    assert texts(project) == {"c.html": "C"}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped({"big.html": b" " * 10_000_001}), "“big.html” is over 10 MB"),
        (zipped({f"{n}.md": "x" * 600 for n in range(2)}), "pages come to more than"),
        (zipped({f"{n}.png": "" for n in range(6)}), "more than 5 files"),
        (zipped({"a.md": "A"})[:-30], "damaged or cut short"),
        (tarred({"a.md": "A", "b.md": "B"})[:1024], "damaged or cut short"),
        (zipped({"a.png": ""}), "no HTML or Markdown page"),
        (zipped({"a.md": "A", "b/c.md": "---\na: 1\ntitle: b: c\n---\n"}), "b/c.md, line 3: the front matter"),
        (zipped({"a.html": bytes(range(9)) * 9}), "a.html, line 1: this is not a text file"),
    ],
    ids=["page", "total", "files", "cut zip", "cut tar", "no pages", "front matter", "binary"],
)
def test_a_bad_archive_is_refused_whole_with_the_place_and_the_cause(project, monkeypatch, data, cause):
    monkeypatch.setattr(limits, "SITE_BYTES", 1000)
    monkeypatch.setattr(limits, "SITE_FILES", 5)
    with pytest.raises(Refused, match=f"^site: .*{cause}"):
        upload(project, data)
    assert not project.snapshots.exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_page_is_read_in_its_own_encoding(project, encoding):
    words = "Le café où l’élève préfère déjeuner"
    upload(project, zipped({"a.html": page(words).encode(encoding)}))
    assert texts(project) == {"a.html": words}


def test_a_beir_data_set_is_not_taken_for_its_readme(project, workbench, tmp_path):
    files = {"corpus.jsonl": '{"_id": "1", "text": "Lift"}', "README.md": "# About"}
    workbench("import", "corpus", "docs", write(tmp_path, files))
    assert texts(project) == {"1": "Lift"}
    assert not upload(project, zipped({f"set/{name}": text for name, text in files.items()})).changed


def test_markdown_headings_answer_to_each_generators_anchors(project):
    text = "# Top\n## Q & A\nOne\n## Use `v1.2`\nTwo\n## Q & A\nThree\n## Café {#own}\nFour\n\n```\n## Not one\n```\n"
    upload(project, zipped({"a.md": text + "## Été\nFive\n## More {: #attr .wide }\n!!! note\n    Six *words*"}))
    expected = {
        "q--a q-a": "Q & A One",
        "use-v12 use-v1-2": "Use v1.2 Two",
        "q--a-1 q-a_1 q-a-1": "Q & A Three",
        "own": "Café Four ## Not one",
        "été ete": "Été Five",
        "attr": "More Note Six words",
    }
    for anchors, words in expected.items():
        assert {section(frozen(project)["a.md"], anchor) for anchor in anchors.split()} == {words}


def test_front_matter_gives_the_title_the_fields_and_the_address(project):
    files = {
        "a/README.md": "---\r\ntitle: 'A: one'\r\nversion: 1.10\r\ntags: [x, y]\r\n---\r\nText",
        "b.md": '+++\ntitle = "B"\nurl = "/elsewhere/"\n+++\nText',
        "c.mdx": "import Tabs from '@theme/Tabs';\n\n# C\nText",
        "d.md": "---\n\nA rule, then text\n\n---\n",
    }
    upload(project, zipped(files))
    assert [(each.title, each.url, each.fields, each.text) for _, each in sorted(frozen(project).items())] == [
        ("A: one", "/a/", {"version": "1.10", "tags": "x, y"}, "Text"),
        ("B", "/elsewhere/", {"url": "/elsewhere/"}, "Text"),
        ("C", "/c/", {}, "C Text"),
        ("d", "/d/", {}, "A rule, then text"),
    ]


def test_a_canonical_link_gives_the_url_unless_it_is_foreign_or_shared(project):
    links = {"a": "https://example.org/a", "b": "file:///b", "c": "https://example.org/", "d": "https://example.org/"}
    upload(project, zipped({f"{n}.html": page(n, f'<link rel="canonical" href="{to}">') for n, to in links.items()}))
    urls = sorted(each.url for each in frozen(project).values())
    assert urls == ["/b.html", "/c.html", "/d.html", "https://example.org/a"]


def test_a_selector_chooses_the_main_content_and_names_the_pages_that_lack_it(project):
    html = "<title>A</title><main>Advert</main><div class=doc><h2 id=x>X</h2><div class=doc>One</div></div>After"
    outcome = upload(project, zipped({"a.html": html, "b.html": page("B")}), selector=".doc")
    assert texts(project) == {"a.html": "X One", "b.html": "B"}
    assert (frozen(project)["a.html"].title, section(frozen(project)["a.html"], "x")) == ("A", "X One")
    assert "matches nothing in 'b.html'" in outcome.notes[0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--selector", "#none"], "'#none' matches nothing in any of the 4 pages"),
        (["--selector", "div["], "not a CSS selector"),
        (["--base-url", "example.org"], "must start with https://"),
    ],
)
def test_a_wrong_option_is_an_error_and_stores_nothing(project, workbench, tmp_path, options, cause):
    assert cause in workbench("import", "corpus", "docs", write(tmp_path, SITE), *options, status=2).err
    assert not project.snapshots.exists()


def test_a_real_mkdocs_index_becomes_pages_with_their_sections(project):
    put(project, "corpus", public_data("exports/mkdocs/httpx_search_index.json"))
    pages = frozen(project)
    assert (len(pages), pages["/"].title, pages["api/"].title) == (23, "Introduction", "Developer Interface")
    assert section(pages["api/"], "url").startswith("URL A normalized, IDNA supporting URL.")
    assert "case-insensitive multi-dict" not in section(pages["api/"], "url")


def test_a_plain_mkdocs_index_does_not_repeat_its_sections(project):
    entries = [("a/", "A", "A Intro Use List<T> here"), ("a/#a", "A", "Intro"), ("a/#use", "Use", "List<T> here")]
    docs = [dict(zip(("location", "title", "text"), entry, strict=True)) for entry in entries]
    put(project, "corpus", json.dumps({"docs": docs, "config": {}}, indent=2), base_url="https://example.org")
    document = frozen(project)["a/"]
    assert (document.text, document.url) == ("A Intro Use List<T> here", "https://example.org/a/")
    assert section(document, "use") == "Use List<T> here"


def record(position, anchor, content=None, **levels):
    url = "https://example.org/keys" + f"#{anchor}" * bool(anchor)
    hierarchy = {"lvl0": "Guides", "lvl1": "Keys", "lvl2": None} | levels
    return {"objectID": f"{position}-{url}", "url": url, "anchor": anchor, "content": content, "hierarchy": hierarchy}


RECORDS = [
    record(4, "make", "Press <New>.", lvl2="Make"),
    record(0, None),
    record(3, "make", lvl2="Make"),
    record(2, "drop", "Press Delete.", lvl2="Drop"),
    record(1, None, "About keys."),
]


@pytest.mark.parametrize(
    "text",
    [json.dumps(RECORDS), "\n".join(map(json.dumps, RECORDS)), json.dumps({"hits": RECORDS, "nbHits": 5})],
    ids=["array", "lines", "reply"],
)
def test_docsearch_records_are_put_together_as_pages_in_their_order(project, text):
    put(project, "corpus", text)
    assert texts(project) == {"https://example.org/keys": "Keys About keys. Drop Press Delete. Make Press <New>."}
    assert section(frozen(project)["https://example.org/keys"], "drop") == "Drop Press Delete."


def test_one_page_of_a_docsearch_reply_is_not_taken_for_the_whole_index(project):
    with pytest.raises(Refused, match="only some of the index's 900 records"):
        put(project, "corpus", json.dumps({"hits": RECORDS, "nbHits": 900}))
