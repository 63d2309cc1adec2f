"""A clip's marks, and the spans that are proposed for marking."""

from dataclasses import dataclass, replace
from functools import lru_cache
from threading import Lock

import orjson
from rest_framework import serializers

from apps.datasets.files import DatasetFiles
from apps.datasets.models import Clip, Dataset
from apps.datasets.quality import Quality
from apps.datasets.serializers import MarkSerializer
from workers.motion.corrections import Corrections, Mark
from workers.motion.suspects import Suspect, find_suspects

MOST_LISTED = 100
EXAMINING = Lock()
"""Of the requests that open a clip together, one examines it and the others wait for that."""


class SuspectSerializer(MarkSerializer):
    reason = serializers.CharField()


@dataclass(frozen=True)
class ListedMark:
    mark: Mark
    text: str
    """With frames as the player counts them."""
    frame: int | None
    """The player's frame in the middle of it, unless it has been trimmed away."""
    reason: str

    @property
    def json(self) -> str:
        return as_json([self])


def as_json(rows: list[ListedMark]) -> str:
    return orjson.dumps([row.mark for row in rows]).decode()


@lru_cache(maxsize=32)
def _examined(dataset: Dataset, content: str, corrections: bytes) -> tuple[Quality, list[Suspect]]:
    motion, marks = DatasetFiles(dataset).opened(content), Corrections.from_json(orjson.loads(corrections))
    return Quality.of(motion, marks), find_suspects(motion, marks)


class Marks:
    def __init__(self, clip: Clip) -> None:
        self.offset, self.frames = clip.first_frame, clip.details["frames"]
        self.made = [self.row(mark) for mark in Corrections.from_json(clip.corrections).missing]
        with EXAMINING:
            self.quality, suspects = _examined(clip.dataset, clip.content, orjson.dumps(clip.corrections))
        self.suspects = [
            self.row(replace(mark, start=mark.start + self.offset, stop=mark.stop + self.offset), reason)
            for mark, reason in suspects
        ]
        """Like marks, their spans count frames in the untrimmed clip."""

    def row(self, mark: Mark, reason: str = "") -> ListedMark:
        first, last = max(mark.start - self.offset, 0), min(mark.stop - self.offset, self.frames) - 1
        if first > last:
            return ListedMark(mark, f"{mark.subject}, in frames that are trimmed away", None, reason)
        frames = f"frame {first}" if first == last else f"frames {first} to {last}"
        return ListedMark(mark, f"{mark.subject}, {frames}", (first + last) // 2, reason)

    @property
    def listed_suspects(self) -> list[ListedMark]:
        return self.suspects[:MOST_LISTED]

    @property
    def all_listed_suspects(self) -> str:
        return as_json(self.listed_suspects)

    @property
    def all_made(self) -> str:
        return as_json(self.made)
