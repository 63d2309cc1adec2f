"""Starting a search, reading its matches back, and labelling them."""

from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone

from apps.datasets.clip_data import medium_by_suffix
from apps.datasets.importing.sources import suffix_of
from apps.datasets.models import Clip, Dataset, Medium, Origin
from apps.datasets.single_files import keep_original, name_of
from apps.datasets.spans.storing import add_spans
from apps.jobs import lifecycle
from apps.jobs.models import Status
from apps.search.finding import indexes_for, searchable
from apps.search.models import Search
from apps.search.workflows import Find
from workers import limits
from workers.errors import InputError
from workers.motion.reading import Corrections
from workers.spans.span import TimedSpan
from workers.steps.search import LIKELY, check_limit, passage


def start_search(
    owner: User,
    *,
    clip: Clip | None = None,
    file: File | None = None,
    datasets: Sequence[Dataset] = (),
    **options: Any,
) -> Search:
    """Finished on return if the example is a clip and the datasets are prepared; otherwise a worker's job."""
    if (clip is None) == (file is None):
        raise InputError("Give one example to look for: either a clip or a file.")
    search = Search(
        kind=Find.kind, owner=owner, clip=clip, dataset_ids=[each.pk for each in datasets], **options
    )
    check_limit(search.limit)
    if not (datasets := list(searchable(owner, search.dataset_ids))):
        raise InputError("There is nothing to search yet; import some motion into a dataset first.")
    if clip:
        if clip.dataset.medium != Medium.MOTION or clip.questions:
            raise InputError(
                f"“{clip}” is not motion, or has open questions on its page; choose another clip."
            )
        passage(clip.seconds, search.start_seconds, search.stop_seconds)
        if all(index.is_ready for index in indexes_for(datasets, clip.details["dimensions"])):
            search.started_at = timezone.now()
            search.result = Find(search).find()
            search.status, search.progress, search.finished_at = Status.DONE, 1, timezone.now()
    if file:
        _keep(search, file)
    else:
        search.save()
    if not search.is_done:
        lifecycle.start(search)
    return search


def search_again(earlier: Search, owner: User, **options: Any) -> Search:
    """With the file that it kept, if it had one. One that had failed is replaced."""
    with ExitStack() as opened:
        if earlier.file_name:
            original = opened.enter_context(default_storage.open(earlier.original))
            options["file"] = File(original.file, earlier.file_name)
        search = start_search(owner, **options)
    if earlier.error:
        lifecycle.delete(earlier)
    return search


def _keep(search: Search, file: File) -> None:
    limits.check_limit(file.size, limits.VIDEO_BYTES, "bytes")
    Corrections(fps=search.fps)  # refuses a rate that cannot be
    search.file_name = name_of(file)
    search.suffix = suffix_of(search.file_name)
    if medium_by_suffix(search.suffix) == Medium.AUDIO:
        raise InputError("This is music; the example must be a motion file or a video.")
    search.save()
    keep_original(search, file)


@dataclass(frozen=True)
class Shown:
    number: int
    """Its rank when it was found, from 1."""
    clip: Clip
    start_seconds: float
    stop_seconds: float
    score: float
    mirrored: bool

    @property
    def is_likely(self) -> bool:
        return self.score >= LIKELY


def matches_of(search: Search) -> list[Shown]:
    """Without those whose clip has since been deleted, corrected or taken from the search's owner."""
    stored = search.result.get("matches", [])
    visible = Clip.objects.visible_to(search.owner).select_related("dataset").defer("details")
    clips = visible.in_bulk([match["clip"] for match in stored])
    return [
        Shown(number, clip, match["start_seconds"], match["stop_seconds"], match["score"], match["mirrored"])
        for number, match in enumerate(stored, 1)
        if (clip := clips.get(match["clip"])) and clip.content == match["content"]
    ]


@transaction.atomic
def label_matches(search: Search, numbers: Collection[int], label: str, tier: str) -> tuple[int, int]:
    """Make spans of some matches, or of none if one is refused. Returns how many were added and left out."""
    matches = {match.number: match for match in matches_of(search)}
    if not (numbers and label.strip()):
        raise InputError("Choose at least one match, and give a label.")
    if gone := set(numbers) - set(matches):
        raise InputError(f"There is no match {min(gone)}, or its clip has changed; search again.")
    editable = set(Dataset.objects.editable_by(search.owner).values_list("pk", flat=True))
    added = 0
    for match in (matches[number] for number in sorted(set(numbers))):
        if match.clip.dataset_id not in editable:
            raise InputError(
                f"“{match.clip.dataset}” is shared with you to view only; leave its matches out."
            )
        span = TimedSpan(match.start_seconds, match.stop_seconds, label, tier)
        added += len(add_spans(match.clip, [span], Origin.SEARCH).spans)
    return added, len(set(numbers)) - added
