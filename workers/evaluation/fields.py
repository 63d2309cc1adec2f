"""The names that people give to the fields that decide what is held out."""

from collections.abc import Container

WORDS = {
    "dancer": ("dancer", "performer", "subject", "participant", "actor", "person"),
    "choreography": ("choreography", "choreo", "routine", "piece"),
}
ENDINGS = ("", "_id", "id", "_name", "_title", "_number", "_no")


def field_for(meaning: str, names: Container[str]) -> str:
    """Which of `names` stands for, say, "dancer": perhaps `subject_id`. Else the meaning itself."""
    spellings = (word + ending for word in WORDS.get(meaning, (meaning,)) for ending in ENDINGS)
    return next((name for name in spellings if name in names), meaning)
