"""One download that holds a performance and what was made of it, and can be read without Dancesite.

It is made for strangers, so it says of people only what its form shows.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from django import forms
from django.core.files.storage import default_storage
from django.http import StreamingHttpResponse
from django.template.loader import render_to_string
from django.utils import timezone

from apps.datasets.exports import finished_motion
from apps.datasets.files import DatasetFiles
from apps.datasets.labelling import clean
from apps.datasets.models import NAME_LENGTH, Clip, Span
from apps.datasets.spans.files import Clock, is_playable, spans_in
from apps.datasets.spans.storing import shown_spans, timed_spans
from apps.experiments.experiment import ClipRecord, Export, library_versions
from apps.experiments.exports import exports
from apps.experiments.options import Suggesting, Switch
from apps.experiments.performances.experiment import PerformanceExperiment, results_of
from dancesite.downloads import attachment
from dancesite.editing import valid
from dancesite.storage import read_range
from workers.bagit import Files, safe_name, stream_bag
from workers.errors import InputError
from workers.evaluation.fields import field_for
from workers.motion.corrections import Corrections
from workers.motion.exports import csv_lines
from workers.motion.marking import honouring_marks
from workers.motion.performance import without_estimates
from workers.motion.retiming import Retiming
from workers.motion.skeletons import CANONICAL_JOINTS
from workers.names import listing
from workers.spans.files import MEDIA_SUFFIXES, TABLE, spans_bytes

CREDITS = ("performer", "place", "date", "rights")
"""The only fields of a clip that are deposited."""
OTHER_TITLE = "The other performance"


class Text(forms.CharField):
    def __init__(self, help_text: str = "") -> None:
        super().__init__(required=False, max_length=NAME_LENGTH, help_text=help_text)


class DepositForm(forms.Form):
    """All that a deposit says of people. Whatever is not given is the clip's own."""

    title = Text("It names the ZIP too.")
    performer = Text()
    place = Text()
    date = Text()
    rights = Text("Who may use it and how, such as “CC BY 4.0”.")
    original = Switch(label="Include the original")
    file_name = Text("What the original is called in the deposit.")
    spans = Switch(label="Include the spans")

    def __init__(self, clip: Clip, given: Mapping[str, Any] | None = None) -> None:
        own = {name: clip.fields.get(name, "") for name in CREDITS}
        initial = own | {
            "title": clip.name,
            "original": True,
            "spans": True,
            "file_name": clip.path.rpartition("/")[2][-NAME_LENGTH:],
        }
        data = None if given is None else initial | dict(given.items())
        super().__init__(data, initial=initial, label_suffix="")
        dancer = clip.fields.get(field_for("dancer", clip.fields))
        self.fields["performer"].widget = Suggesting([dancer] if dancer else [])

    def clean(self) -> dict[str, Any]:
        return {
            name: clean(value) if isinstance(value, str) else value
            for name, value in self.cleaned_data.items()
        }


def words_from_files(clip: Clip, results: Sequence[PerformanceExperiment]) -> list[str]:
    """The files' own names for takes and joints, which tables and bundles repeat: “Ana:LeftHand”, say."""
    readings: list[Clip | ClipRecord] = [clip, *(record for result in results for record in result.clips)]
    words = [word for each in readings for word in (each.part, *each.corrections.get("joint_names", ()))]
    words += [joint for joint in clip.details["joints"] if joint not in CANONICAL_JOINTS]
    return [word for word in dict.fromkeys(words) if any(map(str.isalpha, word))]


def usual_parts(clip: Clip, results: Sequence[PerformanceExperiment]) -> dict[str, PerformanceExperiment]:
    """Of each kind, the newest that someone has annotated, or else the newest."""
    usual = (result for result in reversed(results) if is_usual(clip, result))
    return {result.kind: result for result in sorted(usual, key=lambda result: bool(result.annotations()))}


def is_usual(clip: Clip, result: PerformanceExperiment) -> bool:
    """Whether it may go into a deposit without being chosen."""
    if len(result.clips) > 1:  # others may have the rights to the second performance
        return False
    corrected = result.corrected_since(clip)
    # Names are a person's work, and stay true of the recording when it is cut or timed otherwise.
    return not corrected or (
        corrected <= {"trim", "missing", "fps"} and bool(result.annotations()) and overlaps(clip, result)
    )


def overlaps(clip: Clip, result: PerformanceExperiment) -> bool:
    start, stop = result.clip.corrections.get("trim", (0, math.inf))
    return start < clip.first_frame + clip.details["frames"] and clip.first_frame < stop


def as_deposited(part: PerformanceExperiment, clip: Clip, title: str) -> PerformanceExperiment:
    """An unsaved copy of a run, without the names, labels and fields of its clips, and in the clip's time."""
    run = copy(part.job)
    titles = {record.id: title if record is part.clip else OTHER_TITLE for record in part.clips}
    run.clips = [asdict(each) | {"name": titles[each.id], "label": "", "fields": {}} for each in part.clips]
    run.options = run.options | {option: titles[record.id] for option, record in part.chosen.items()}
    run.inputs = {name: value for name, value in run.inputs.items() if name == "reference"}
    deposited = type(part)(run)
    run.name = deposited.default_name()
    if part.corrected_since(clip) & {"trim", "fps"}:
        later, details = clip.first_frame - part.first_frame, clip.details
        deposited.retime(Retiming(part.opened("original").fps, later, details["frames"], details["fps"]))
    return deposited


@dataclass(frozen=True)
class Deposit:
    clip: Clip
    parts: Sequence[PerformanceExperiment]
    stated: dict[str, Any]
    """The values of its form."""

    @classmethod
    def of(cls, clip: Clip, runs: Sequence[str], form: DepositForm) -> "Deposit":
        """With the runs that have these ids, or else the usual ones. An empty id stands for no run."""
        results = {str(result.job.pk): result for result in results_of(clip)}
        if unknown := set(runs) - {"", *results}:
            raise InputError(f"Run {min(unknown)} is not a result of “{clip}”; choose another.")
        chosen = [results[run] for run in set(runs) if run]
        if len({part.kind for part in chosen}) < len(chosen):
            raise InputError("A deposit holds one run of each kind; leave the others out.")
        if apart := [part for part in chosen if not overlaps(clip, part)]:
            raise InputError(f"“{apart[0].job}” is of frames that have all been trimmed away; leave it out.")
        parts = chosen if runs else usual_parts(clip, [*results.values()]).values()
        return cls(clip, sorted(parts, key=lambda part: part.rank), valid(form).cleaned_data)

    @property
    def title(self) -> str:
        return self.stated["title"] or "Untitled"

    @property
    def name(self) -> str:
        return safe_name(f"{shortened(self.title)} deposit")

    @property
    def file_name(self) -> str:
        """With the suffix that says what it is, whatever was typed."""
        name, suffix = self.stated["file_name"], self.clip.suffix
        if name.lower().endswith(suffix):
            name, suffix = name[: len(name) - len(suffix)], name[len(name) - len(suffix) :]
        return safe_name(f"{shortened(name) or 'recording'}{suffix}")

    def response(self) -> StreamingHttpResponse:
        return StreamingHttpResponse(self.stream(), headers=attachment(f"{self.name}.zip"))

    def stream(self) -> Iterator[bytes]:
        record = {
            "Title": self.title,
            **{name.capitalize(): self.stated[name] or "not stated" for name in CREDITS},
            "Bagging-Date": timezone.now().date().isoformat(),
            "Bag-Software-Agent": f"Dancesite {library_versions()['dancesite']}",
        }
        return stream_bag(self.name, record, self.files(record))

    @cached_property
    def spans(self) -> list[Span]:
        return shown_spans(self.clip) if self.stated["spans"] else []

    def tiers(self) -> list[tuple[str, str]]:
        """Each with how its spans came about, since a model's are not a person's."""
        origins: dict[str, Counter[str]] = defaultdict(Counter)
        for span in self.spans:
            origins[span.tier][span.get_origin_display().lower()] += 1
        return [
            (tier, listing(f"{count} {origin}" for origin, count in counts.items()))
            for tier, counts in origins.items()
        ]

    def span_files(self) -> Files:
        """ELAN and WebVTT go with the original, or with observed.csv in a deposit that has none."""
        clip, has_original = self.clip, self.stated["original"]
        if not self.spans:
            return {}
        beside_media = spans_in(clip, Clock.of(clip, original=has_original))
        media = f"../original/{self.file_name}" if has_original and is_playable(clip) else ""
        return {
            "spans/spans.csv": [spans_bytes(timed_spans(clip), TABLE)],
            **{
                f"spans/spans{suffix}": [spans_bytes(beside_media, suffix, media)]
                for suffix in MEDIA_SUFFIXES
            },
        }

    def files(self, record: Mapping[str, str]) -> Files:
        clip = self.clip
        motion = honouring_marks(finished_motion(clip), Corrections.from_json(clip.corrections))
        files: dict[str, Iterable[bytes]] = {
            "observed.csv": map(str.encode, csv_lines(without_estimates(motion)))
        }
        if self.stated["original"]:
            original = DatasetFiles(clip.dataset).original(clip.checksum, clip.suffix)
            files[f"original/{self.file_name}"] = read_range(original, 0, default_storage.size(original))
        current = {part.kind for part in self.parts if not part.corrected_since(clip)}
        has_own_restoration = "restore_seconds" in clip.corrections and "restoration" not in current
        if has_own_restoration:
            files["restored.csv"] = map(str.encode, csv_lines(motion))
        files |= self.span_files()
        reports = []
        for part in self.parts:
            deposited = as_deposited(part, clip, self.title)
            reports.append((deposited, report := deposited.report()))
            # Subtitles go with the original, of which nothing is ever trimmed.
            subtitles = {name: export for name, export in part.exports().items() if name.endswith(".vtt")}
            for name, export in (exports(deposited, report) | subtitles).items():
                if not name.endswith(".tex"):
                    files[f"{part.folder}/{name}"] = when_needed(export)
        context = {
            "has_original": self.stated["original"],
            "clip": clip,
            "tiers": self.tiers(),
            "record": record.items(),
            "reports": reports,
            "has_own_restoration": has_own_restoration,
        }
        return {
            "README.txt": [render_to_string("experiments/performances/deposit.txt", context).encode()],
            **files,
        }


def shortened(name: str) -> str:
    """File systems count a name's bytes, and allow 255."""
    return name.encode()[:200].decode(errors="ignore")


def when_needed(export: Export) -> Iterator[bytes]:
    yield from [content] if isinstance(content := export(), bytes) else content
