"""Reading one file and judging it, for a prediction, a library or the command line."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from apps.datasets.clip_data import ClipData, read_clips
from apps.recognition.methods import method_of
from apps.recognition.models import ModelVersion
from workers.errors import InputError
from workers.judgement import Judgement
from workers.types import Progress, portion

RATE_UNSTATED = "The file does not state its frame rate"
NO_RATE = f"{RATE_UNSTATED}; give the number of frames a second."


def read_one(path: Path, medium: str, corrections: dict[str, Any], progress: Progress) -> ClipData:
    """The file's one clip. A guess about the file would make the judgement a guess too."""
    clip, *others = read_clips(path, medium, corrections, progress)
    if others:
        raise InputError(f"The file holds {len(others) + 1} clips; give one clip at a time.")
    if "joints" in clip.questions:
        reason = clip.details["doubt"] or "The file's joints have no names that Dancesite knows."
        raise InputError(f"{reason} Add it to a dataset, name them there, and classify its export.")
    if clip.questions:
        raise InputError(NO_RATE)
    return clip


def judge_each(
    path: Path,
    version: ModelVersion,
    corrections: dict[str, Any],
    progress: Progress,
    dances: Sequence[str] = (),
) -> tuple[Judgement, dict[int, ClipData]]:
    """The main dancer's judgement and each person's clip. Of several, all are in `details["dancers"]`."""
    method, medium = method_of(version), version.model.medium
    main = read_one(path, medium, corrections, portion(progress, 0, 2))
    clips, judgements = {0: main}, [method.judge(version, main, portion(progress, 1, 2), dances)]
    for person in range(1, main.details.get("people", 1)):
        try:
            clips[person] = read_one(
                path, medium, corrections | {"person": person}, lambda share: progress(1)
            )
            judgements.append(method.judge(version, clips[person], progress, dances))
        except InputError as error:  # a passer-by who cannot be read costs the others nothing
            judgements.append(Judgement(None, 0, answered=False, message=str(error), probabilities={}))
    dancers = {"dancers": list(map(asdict, judgements))} if len(judgements) > 1 else {}
    return replace(judgements[0], details=judgements[0].details | dancers), clips
