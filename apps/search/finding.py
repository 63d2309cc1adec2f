"""Matching an example with datasets, for the pages, the API and the command line alike."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet

from apps.datasets.clip_data import read_clips
from apps.datasets.models import Clip, Dataset, Medium
from apps.search.index import Index, indexes
from workers.errors import InputError
from workers.motion.motion import Motion
from workers.steps.search import OWN_PLACES, Example, Match, find, overlap, passage
from workers.types import Progress, ignore_progress


@dataclass(frozen=True)
class Found:
    """A match in a stored clip."""

    clip: Clip
    match: Match

    def to_json(self) -> dict[str, Any]:
        return asdict(self.match) | {
            "clip": self.clip.pk,
            "content": self.clip.content,
            "stop_seconds": min(self.match.stop_seconds, round(self.clip.seconds, 3)),
        }


@dataclass(frozen=True)
class Finding:
    found: list[Found]
    own: tuple[float, float]
    """The example's start and stop."""
    seconds: float
    """How much movement was searched."""
    skipped: int


def searchable(user: User, ids: Sequence[int] = ()) -> QuerySet[Dataset]:
    datasets = Dataset.objects.visible_to(user).filter(medium=Medium.MOTION)
    return datasets.filter(pk__in=ids) if ids else datasets


def indexes_for(datasets: Iterable[Dataset], dimensions: int) -> list[Index]:
    return [index for dataset in datasets for index in indexes(dataset, dimensions)]


def read_example(path: Path, fps: float | None, progress: Progress) -> bytes:
    """The file's one clip, in its stored form."""
    clip, *others = read_clips(path, Medium.MOTION, {"fps": fps}, progress)
    if others or "joints" in clip.questions:
        fault = f"holds {len(others) + 1} clips" if others else "has no joint names that Dancesite knows"
        raise InputError(f"The file {fault}; add it to a dataset, and search from its clip there.")
    if clip.questions:
        raise InputError("The file does not state its frame rate; give the number of frames a second.")
    return clip.stored


def find_in(
    datasets: Iterable[Dataset],
    motion: Motion,
    *,
    start: float | None,
    stop: float | None,
    limit: int,
    mirrored: bool,
    source: Clip | None = None,
    progress: Progress = ignore_progress,
) -> Finding:
    """`source` is the clip that the motion comes from, where the example's own place is no match."""
    own = passage(motion.seconds, start, stop)
    examples: dict[int, Example] = {}
    ranked, seconds, skipped = [], 0.0, 0
    for index in indexes_for(datasets, motion.dimensions):
        if index.seen not in examples:
            examples[index.seen] = Example.of(motion, *own, index.seen, mirrored)
        shelf, contents = index.load(progress)
        skipped += len(index.contents) - len(contents)
        if shelf:
            seconds += shelf.seconds
            matches = find(examples[index.seen], shelf, limit + OWN_PLACES)
            ranked += [(match, index.dataset.pk, contents[match.clip]) for match in matches]
    ranked = [
        (match, dataset, content)
        for match, dataset, content in sorted(ranked, key=lambda each: -each[0].score)
        if not (source and content == source.content and overlap(own, match.place))
    ][:limit]
    rows = Clip.objects.filter(
        dataset__in={each[1] for each in ranked}, content__in=[each[2] for each in ranked]
    )
    clips = {(clip.dataset_id, clip.content): clip for clip in rows.defer("details").order_by("-pk")}
    found = [Found(clips[key], match) for match, *place in ranked if (key := tuple(place)) in clips]
    return Finding(found, own, seconds, skipped)
