import pytest

from judging.domain.content.pages import Page


def signature(name):
    return f"<dl><dt id={name}>{name}()</dt><dd></dd></dl>"


@pytest.mark.parametrize(
    ("anchor", "text"), [("get", "get() aget() One Two"), ("aget", "aget() One Two"), ("put", "put() Three")]
)
def test_a_signature_with_an_empty_description_leads_to_the_prose_after_it(anchor, text):
    html = f"{signature('get')}{signature('aget')}<p>One<p>Two</p>{signature('put')}<p>Three<h2>Next</h2><p>Four"
    assert Page(html).text(anchor) == text


def test_a_well_known_wrapper_is_the_main_content_of_a_page_that_marks_none():
    assert (
        Page("<div id=hd>Site 3.2</div><div id=yui-main><p>Read this</div><div id=ft>Next</div>").text() == "Read this"
    )


def test_a_section_is_listed_under_its_own_anchor_before_that_of_the_whole_page():
    [section] = Page("<body id=page><div id=keys><h1>Keys</h1><p>Text</div>").outline()
    assert (section.anchor, section.aliases) == ("keys", ["page"])
