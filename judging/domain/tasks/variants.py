"""Telling when two queries are probably spellings of one. It only proposes: a person confirms each merge."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from itertools import permutations

from rapidfuzz import process
from rapidfuzz.distance import OSA, Postfix, Prefix

from judging.formats.records import fold_query

SHORTEST_MISSPELT = 5  # One letter more or less turns a shorter word into another: "cat", "cart", "card".
_ACCENTS = re.compile("[\u0300-\u036f]")  # The marks of other scripts, such as Japanese voicing, make other letters.
_BREAKS = re.compile(r"(?<=\w)[-_](?=\w)|[,?!.]+(?= |$)|[¿¡]")  # The signs in "c++", ".net" and "-v" mean something.
_APOSTROPHES = re.compile(r"(?<=\w)['’](?=\w)")
_NUMBERS = re.compile(r"\d+(?:[.,]\d+)*")
_ROMAN = re.compile("[ivxlc]+")


class Difference(StrEnum):
    CASE = "case"
    ACCENTS = "accents"
    SPACING = "spacing"
    ORDER = "word order"
    TYPO = "typo"

    @property
    def is_slight(self) -> bool:
        """The others often change the meaning: "png to jpg" and "jpg to png", "stack" and "slack"."""
        return self not in (Difference.ORDER, Difference.TYPO)


def difference(one: str, other: str) -> Difference | None:
    """How two spellings differ, or None if they should not be taken for one query."""
    one, other = fold_query(one), fold_query(other)
    if one == other:
        return Difference.CASE
    if (numbers := _NUMBERS.findall(one)) != _NUMBERS.findall(other):
        return None
    if _unaccented(one) == _unaccented(other):
        return Difference.ACCENTS
    first, second = _words(one), _words(other)
    if "".join(first) == "".join(second):
        return Difference.SPACING
    if sorted(first) == sorted(second) or _reorders(first, second) or _reorders(second, first):
        # "python 2 django 3" and "django 2 python 3" have the same words and other versions.
        return Difference.ORDER if len(numbers) < 2 else None
    return Difference.TYPO if _is_typo(first, second) else None


def _unaccented(text: str) -> str:
    return (
        text if text.isascii() else unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))
    )


def _words(folded: str) -> list[str]:
    if folded.isascii() and folded.replace(" ", "").isalnum():
        return folded.split()
    return _BREAKS.sub(" ", _APOSTROPHES.sub("", _unaccented(folded))).split()


def _reorders(words: list[str], other: list[str]) -> bool:
    """Whether they are the other's words in another order and spacing, as "virus corona" is to "coronavirus"."""
    return len(words) <= 4 and "".join(other) in map("".join, permutations(words))


def _is_typo(first: list[str], second: list[str]) -> bool:
    start = Prefix.similarity(first, second)
    end = Postfix.similarity(first[start:], second[start:])
    first, second = first[start : len(first) - end], second[start : len(second) - end]
    if not all(len(word) > 2 and word.isalpha() and not _ROMAN.fullmatch(word) for word in first + second):
        return False
    one, other = "".join(first), "".join(second)
    return max(len(one), len(other)) >= SHORTEST_MISSPELT and OSA.distance(one, other, score_cutoff=1) == 1


class Spellings:
    """Queries, arranged so that the likes of another are found without comparing it with each."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.texts = list(texts)
        self._by_letters: dict[str, list[int]] = defaultdict(list)
        self._by_length: dict[tuple[str, int], tuple[list[str], list[int]]] = defaultdict(lambda: ([], []))
        for place, text in enumerate(self.texts):
            numbers, letters, sorted_letters = self._keys(text)
            self._by_letters[sorted_letters].append(place)
            joined, places = self._by_length[numbers, len(letters)]
            joined.append(letters)
            places.append(place)

    @staticmethod
    def _keys(text: str) -> tuple[str, str, str]:
        letters = "".join(_words(folded := fold_query(text)))
        return " ".join(_NUMBERS.findall(folded)), letters, "".join(sorted(letters))

    def like(self, text: str) -> list[tuple[int, Difference]]:
        """The places of the texts that may be spellings of this one, in order. The text itself is among them."""
        numbers, letters, sorted_letters = self._keys(text)
        near = set(self._by_letters.get(sorted_letters, ()))
        for length in range(len(letters) - 1, len(letters) + 2):
            joined, places = self._by_length.get((numbers, length), ([], []))
            close = process.extract(letters, joined, scorer=OSA.distance, score_cutoff=1, limit=None)
            near.update(places[at] for _, _, at in close)
        return [(place, how) for place in sorted(near) if (how := difference(text, self.texts[place]))]
