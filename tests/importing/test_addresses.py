import pytest
from hypothesis import given
from hypothesis import strategies as st

from judging.domain.content.addresses import Equivalents, split_url

PAGE = "https://docs.example.org/Guide"


@pytest.mark.parametrize(
    "url",
    [
        "HTTPS://DOCS.Example.org/Guide",
        "https://docs.example.org:443/Guide",
        "https://docs.example.org/%47uide",
        *(PAGE + end for end in ("/", "/index.html", "?utm_source=a&utm_medium=b", "/?highlight=key", "?h=key", "?")),
    ],
)
@pytest.mark.parametrize(("fragment", "anchor"), [("", ""), ("#:~:text=key", ""), ("#caf%C3%A9:~:text=a", "café")])
def test_spellings_of_one_page_make_no_difference(url, fragment, anchor):
    assert split_url(url + fragment) == (PAGE, anchor)


def test_path_case_other_parameters_and_routes_tell_pages_apart():
    ends = ("", "?v=1", "?v=2", "#/a", "#/b", "#!a", "/myindex.html", "/a/b", "/a%2Fb")
    urls = [PAGE.lower(), "https://docs.example.org:8443/Guide", *(PAGE + end for end in ends)]
    assert len({split_url(url)[0] for url in urls}) == len(urls)


def test_a_route_can_have_an_anchor_of_its_own():
    assert split_url("https://example.org/#/guide/?utm_term=x#step") == ("https://example.org#/guide", "step")


def test_equivalent_bases_match_whole_path_segments():
    rewrite = Equivalents([["https://example.org/docs/", "http://staging.example.org:80/"]])
    assert rewrite("http://staging.example.org/a") == "https://example.org/docs/a"
    assert rewrite("http://staging.example.org.other/a") == "http://staging.example.org.other/a"


PIECES = ["a", "B", "/", "?", "&", "=", "#", "!", "%", "%2F", "%41", "%25", " ", "é", "index.html", "utm_x", ":~:"]


@given(st.lists(st.sampled_from(PIECES), max_size=8))
def test_an_address_is_its_own_spelling(pieces):
    address, _ = split_url("https://example.org/" + "".join(pieces))
    assert split_url(address) == (address, "")


@given(st.text())
def test_any_text_has_an_address_with_no_text_fragment(text):
    assert split_url(text + "#:~:text=words")[1] == split_url(text + "#:~:text=other")[1]
