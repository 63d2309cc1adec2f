"""A reconstruction's motifs, with the names that its users gave them."""

from dataclasses import dataclass
from html import escape

from django.db import transaction

from apps.datasets.labelling import clean
from apps.experiments.models import Run
from dancesite.downloads import csv_bytes
from workers.errors import InputError


@dataclass(frozen=True)
class Motif:
    number: int
    name: str
    key_seconds: float
    """When the pose that is most typical of it occurs."""
    passages: list[list[float]]
    """Each one's start and stop, in seconds."""


def motifs_of(run: Run) -> list[Motif]:
    return [
        Motif(number, **motif | {"name": motif["name"] or f"Motif {number}"})
        for number, motif in enumerate(run.result["motifs"], start=1)
    ]


@transaction.atomic
def name_motifs(run: Run, names: list[str]) -> None:
    """An empty name brings back the number."""
    run.refresh_from_db(fields=["result"], from_queryset=Run.objects.select_for_update())
    if len(names) != len(run.result["motifs"]):
        raise InputError(f"The run has {len(run.result['motifs'])} motifs; give a name for each, in order.")
    for motif, name in zip(run.result["motifs"], names, strict=True):
        motif["name"] = clean(name)
    run.save(update_fields=["result"])


def in_order(motifs: list[Motif]) -> list[tuple[float, float, Motif]]:
    passages = [(start, stop, motif) for motif in motifs for start, stop in motif.passages]
    return sorted(passages, key=lambda passage: passage[0])


def motifs_csv(motifs: list[Motif]) -> bytes:
    rows = [
        [start, stop, motif.number, motif.name, motif.key_seconds] for start, stop, motif in in_order(motifs)
    ]
    return csv_bytes([["start_seconds", "stop_seconds", "motif", "name", "key_pose_seconds"], *rows])


def motifs_webvtt(motifs: list[Motif], trimmed: float) -> bytes:
    """Chapters or subtitles for the original video, whose first `trimmed` seconds the clip lacks."""
    cues = (
        f"{number}\n{timestamp(trimmed + start)} --> {timestamp(trimmed + stop)}\n"
        f"{escape(motif.name, quote=False)}\n"
        for number, (start, stop, motif) in enumerate(in_order(motifs), start=1)
    )
    return "\n".join(["WEBVTT\n", *cues]).encode()


def timestamp(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
