import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judging.domain.tasks.variants import Spellings, difference


@pytest.mark.parametrize(
    ("one", "other", "how"),
    [
        ("Rotate Key", "rotate  key", "case"),
        ("coronavírus", "coronavirus", "accents"),
        ("log in", "login", "spacing"),
        ("covid-19", "covid 19", "spacing"),
        ("what's new?", "whats new", "spacing"),
        ("virus corona", "corona virus", "word order"),
        ("virus corona", "coronavirus", "word order"),
        ("listen", "silent", None),
        ("reset passwrod", "reset password", "typo"),
        ("carona virus", "coronavirus", "typo"),
        ("python 3.11 instal", "python 3.11 install", "typo"),
        ("python 3.11", "python 3.12", None),
        ("python 3.1", "python 31", None),
        ("error 1 2", "error 12", None),
        ("postgres", "postgres 9", None),
        ("migrate 2 to 3", "migrate 3 to 2", None),
        ("python 2 django 3", "django 2 python 3", None),
        ("model x100a", "model x100b", None),
        ("henry viii", "henry vii", None),
        ("louis xviii", "louis xvii", None),
        ("c++ client", "c# client", None),
        ("c++", "c", None),
        ("hepatitis a", "hepatitis b", None),
        ("install", "uninstall", None),
        ("cart", "card", None),
        ("バス", "パス", None),
    ],
)
def test_how_two_queries_differ(one, other, how):
    assert difference(one, other) == difference(other, one) == how


WORDS = ["Login", "login", "logín", "log", "in", "logni", "loginn", "log-in", "key", "keys?", "2", "2.1", "21", "v2"]
QUERIES = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map(" ".join)


@settings(max_examples=60)
@given(st.lists(QUERIES, min_size=2, max_size=25))
def test_the_index_finds_what_comparing_every_pair_finds_and_never_joins_other_digits(texts):
    index = Spellings(texts)
    for text in texts:
        found = index.like(text)
        assert found == [(at, how) for at, other in enumerate(texts) if (how := difference(text, other))]
        assert len({"".join(filter(str.isdigit, texts[at])) for at, _ in found}) == 1
