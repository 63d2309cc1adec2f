"""The job that judges a file."""

from dataclasses import asdict
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage

from apps.datasets.video import needs_web_copy, store_web_copy
from apps.jobs.models import Queue
from apps.jobs.workflow import Call, Plan, Stage, register
from apps.recognition import training  # noqa: F401  (registers the job that trains a model)
from apps.recognition.judging import judge_each
from apps.recognition.library import workflow  # noqa: F401  (registers the job that tags a library)
from apps.recognition.models import Prediction
from apps.recognition.tracking import Tracking
from dancesite import storage
from workers.errors import InputError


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
            judgement, clips = judge_each(readable, job.version, job.corrections, self.progress, job.dances)
            if self.is_filmed and needs_web_copy(path):
                store_web_copy(path, web_copy_of(job), lambda share: self.progress(1))
        for person, clip in clips.items() if job.keeps_file else ():
            default_storage.save(job.clip_of(person), File(clip.file))
        return asdict(judgement)

    def clean_up(self) -> None:
        if not self.job.keeps_file:
            storage.delete_folder(self.job.folder)
