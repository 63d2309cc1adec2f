"""The page of a classified file: the library's judgement, with a player and tables."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from django.http import Http404
from django.urls import reverse

from apps.experiments.report import Report
from apps.recognition.models import Prediction
from dancesite.downloads import csv_bytes
from workers.music.judging import Entry, MusicJudgement, clock, counted_tempo
from workers.music.track_lists import cue_sheet, title_of, track_rows, tracks_of
from workers.names import listing, spoken
from workers.style.judging import StyleJudgement


def style_report(prediction: Prediction) -> Report:
    judgement = StyleJudgement(**prediction.result)
    details, notes = judgement.details, []
    context = {"motion": reverse("prediction-motion", args=[prediction.pk]), "answered": judgement.answered}
    if judgement.label is not None:
        seen = "as a flat picture without depth" if details["dimensions"] == 2 else "in three dimensions"
        notes = [f"Judged from {details['seconds']:.0f} s of movement, {seen}."]
        context |= {"lanes": lanes(details["timeline"], details["seconds"]), "reasons": details["reasons"]}
    return Report(
        judgement.message,
        notes,
        plots=judgement.plots(),
        template="recognition/style_result.html",
        context=context,
    )


def lanes(timeline: Sequence[Mapping[str, Any]], seconds: float) -> list[tuple[str, list[dict[str, Any]]]]:
    """Each style's spans, placed in per cent of the clip. The style with most time comes first."""
    by_style = defaultdict(list)
    for span in timeline:
        left, width = 100 * span["start"] / seconds, 100 * (span["end"] - span["start"]) / seconds
        by_style[spoken(span["style"])].append({**span, "left": left, "width": width})
    return sorted(by_style.items(), key=lambda lane: -sum(span["width"] for span in lane[1]))


def music_report(prediction: Prediction) -> Report:
    judgement = MusicJudgement(**prediction.result)
    answer, tracks = judgement.details["answer"], tracks_of(judgement.details)
    notes = advice(answer) if judgement.label else []
    if prediction.dances:
        name_of = prediction.version.name_of if prediction.version else spoken
        notes.append(f"It listened only for {listing(map(name_of, prediction.dances))}.")
    if not prediction.keeps_file:
        notes.append("The recording has been deleted; only this result is kept.")
    return Report(
        answer=judgement.message,
        scores=scores_of(answer) if judgement.label else {},
        notes=notes,
        template="recognition/recording.html",
        context={"tracks": list(map(shown_track, tracks)) if len(tracks) > 1 else []},
        plots=judgement.plots(),
    )


def shown_track(track: Entry) -> dict[str, Any]:
    tempo, unit = counted_tempo(track)
    times = {"clock": clock(track["start"]), "seconds": track["end"] - track["start"]}
    return track | times | {"title": title_of(track), "tempo": f"{tempo:.0f} {unit}"}


def track_list(prediction: Prediction, form: str) -> tuple[bytes, str]:
    """The content and name of a file, where `form` is "csv" or "cue"."""
    if not (tracks := tracks_of(prediction.result.get("details", {}) if prediction.is_done else {})):
        raise Http404("No song has been heard in this file.")
    name = f"{PurePosixPath(prediction.file_name).stem}.{form}"
    return track_files(tracks, prediction.file_name)[form], name


def track_files(tracks: Sequence[Entry], file_name: str) -> dict[str, bytes]:
    return {"csv": csv_bytes(track_rows(tracks)), "cue": cue_sheet(tracks, file_name)}


def scores_of(answer: Entry) -> dict[str, str]:
    tempo, unit = counted_tempo(answer)
    metre = {"Beats to the bar": str(answer["beats_per_bar"])} if answer["beats_per_bar"] else {}
    return {"Confidence": f"{answer['confidence']:.0%}", unit.capitalize(): f"{tempo:.0f}"} | metre


def advice(answer: Entry) -> list[str]:
    if answer.get("unknown"):
        return []
    notes, is_shared = [], bool(answer.get("or"))
    if is_shared:
        notes.append("These dances share their music, so the confidence is that it is one of them.")
    if answer["hint"]:
        notes.append(f"How to count {answer['dance'] if is_shared else 'it'}: {answer['hint']}")
    if answer["also_fits"]:
        notes.append(f"It would also fit {listing(answer['also_fits'])}.")
    return notes
