"""The jobs that judge files."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage

from apps.datasets.clip_data import ClipData, read_clips
from apps.datasets.video import needs_web_copy, store_web_copy
from apps.jobs.models import Queue
from apps.jobs.workflow import Call, Plan, Stage, register
from apps.recognition import training  # noqa: F401  (registers the job that trains a model)
from apps.recognition.methods import method_of
from apps.recognition.models import ModelVersion, Prediction
from apps.recognition.tracking import Tracking
from dancesite import storage
from workers.errors import InputError
from workers.judgement import Judgement
from workers.types import Progress

NO_RATE = "The file does not state its frame rate; give the frames a second (--fps on the command line)."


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
    path: Path, version: ModelVersion, corrections: dict[str, Any], progress: Progress
) -> tuple[Judgement, dict[int, bytes]]:
    """The main dancer's judgement and each person's clip. Of several, all are in `details["dancers"]`."""
    method, medium = method_of(version), version.model.medium
    main = read_one(path, medium, corrections, progress)
    clips, judgements = {0: main.stored}, [method.judge(version, main.stored, progress)]
    for person in range(1, main.details.get("people", 1)):
        try:
            clips[person] = read_one(path, medium, corrections | {"person": person}, progress).stored
            judgements.append(method.judge(version, clips[person], progress))
        except InputError as error:  # a passer-by who cannot be read costs the others nothing
            judgements.append(Judgement(None, 0, answered=False, message=str(error), probabilities={}))
    dancers = {"dancers": list(map(asdict, judgements))} if len(judgements) > 1 else {}
    return replace(judgements[0], details=judgements[0].details | dancers), clips


def web_copy_of(prediction: Prediction) -> str:
    return f"{prediction.folder}/copy.mp4"


@register
class Predict(Tracking):
    kind = "prediction"
    model = Prediction
    queue = Queue.IMPORTS

    def plan(self) -> Plan:
        yield from self.tracking_stages()
        (judgement,) = yield Stage("Reading and judging the file", [Call(self.judge)], until=1)
        return judgement

    def judge(self) -> dict[str, Any]:
        job = self.job
        if job.version is None:
            raise InputError("The model has been deleted; classify the file with another.")
        if not default_storage.exists(job.original):
            raise InputError("The sound was not kept; choose the file again.")
        with storage.local_path(job.original) as path, self.readable(path) as readable:
            judgement, clips = judge_each(readable, job.version, job.corrections, self.progress)
            if self.is_filmed and needs_web_copy(path):
                store_web_copy(path, web_copy_of(job), lambda share: self.progress(1))
        for person, clip in clips.items() if job.keeps_file else ():
            storage.write_bytes(job.clip_of(person), clip)
        return asdict(judgement)

    def clean_up(self) -> None:
        if not self.job.keeps_file:
            storage.delete_folder(self.job.folder)
