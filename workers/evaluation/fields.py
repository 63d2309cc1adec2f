"""The names that people give to the label, and to the fields that decide what is held out."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

Fields = Mapping[str, Sequence[str]]
"""Each field's value for every clip, such as {"dancer": ["Ana", "Ana", "Bo"]}; "" where it is unknown."""

WORDS = {
    "dancer": "dancer danced tänzer tänzerin taenzer danseur danseuse bailarín bailarina ballerino ballerina "
    "dançarino bailarino danser dansare tancerz tanečník tanssija táncos танцор 舞者 ダンサー 댄서 "
    "interprète subject subj sujet sujeto soggetto participant participante teilnehmer "
    "proband versuchsperson actor artist student performer performed person who",
    "choreography": "choreography choreo choreografie choreographie chorégraphie coreografía choreografia "
    "routine piece phrase sequence",
    "label": "label class style dancestyle dance dancetype danceform genre category stil tanzstil tanz "
    "danse estilo baile stile ballo",
}
"""The surest come first."""
FILLERS = {"id", "name", "title", "number", "no", "nr", "code", "initials", "of", "the", "by", "in"}
"""“Name of dancer” and “Tänzer/in” name the dancer, but “Dancer's age” does not."""


def fields_for(meaning: str, names: Iterable[str]) -> list[str]:
    """Which of `names` stand for, say, "dancer": perhaps `performer` and `subject_id`."""
    stems = {name: _stem(name) for name in sorted(names, key=lambda name: (len(name), name))}
    words = dict.fromkeys(map(_stem, WORDS.get(meaning, meaning).split()))
    return [name for word in words for name, stem in stems.items() if stem == word]


def field_for(meaning: str, names: Iterable[str]) -> str:
    """The likeliest of `fields_for`, or else the meaning itself."""
    return next(iter(fields_for(meaning, names)), meaning)


def merged(fields: Fields) -> dict[str, Sequence[str]]:
    """Where one source says `dancer` and another `performer`, the likelier field takes both."""
    result = dict(fields)
    for meaning in ("dancer", "choreography"):
        if names := fields_for(meaning, fields):
            by_clip = zip(*(fields[name] for name in names), strict=True)
            result[names[0]] = [next(filter(None, values), "") for values in by_clip]
    return result


@lru_cache(maxsize=1024)
def _stem(name: str) -> str:
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", name))
    words = "".join(word for word in plain.split("_") if word not in FILLERS)
    return re.sub("(?<=...)s?(id|name)?$", "", words)
