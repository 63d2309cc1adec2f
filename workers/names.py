"""Labels, fields and other names, in any script."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

JOINERS = "\u200c\u200d"
"""Invisible, but part of the spelling in Persian, Sinhala and other scripts."""


def composed(text: str) -> str:
    """An accent may be stored with its letter or after it, as a Mac does. Both look the same."""
    return unicodedata.normalize("NFC", text)


def word_characters(text: str, also: str = "", others: str = "") -> str:
    """The letters and digits with their marks, and the characters in `also`. The rest become `others`.

    Use it in place of `\\w`, `isalnum` and `slugify`, which take accents and vowel signs for punctuation.
    """
    kept, in_word = [], False
    for character in composed(text):
        is_mark = unicodedata.category(character).startswith("M") or character in JOINERS
        in_word = in_word if is_mark else character.isalnum()
        kept.append(character if in_word or character in also else others)
    return "".join(kept)


def printable(text: str) -> str:
    """With every kind of space as a plain one, and without control characters."""
    spaced = re.sub(r"\s", " ", composed(text))
    if spaced.isprintable():
        return spaced
    return "".join(character for character in spaced if character.isprintable() or character in JOINERS)


@lru_cache(maxsize=1024)
def field_name(heading: str) -> str:
    """“Dancer ID” is `dancer_id`."""
    lower = " ".join(unicodedata.normalize("NFKC", heading).replace("İ", "i").lower().split())
    name = re.sub("[- ]+", "_", word_characters(lower, also="-_ ")).strip("_")[:50]
    return f"field_{name}" if name.isdigit() else name  # databases take a number for a position in a list


def spoken(label: str) -> str:
    """The folder `east_coast_swing` holds East coast swing."""
    words = label.replace("_", " ").strip() or label
    return words[:1].upper() + words[1:]


def listing(names: Iterable[str], conjunction: str = "and") -> str:
    *others, last = [name.replace("_", " ") for name in names] or [""]
    return f"{', '.join(others)} {conjunction} {last}" if others else last
