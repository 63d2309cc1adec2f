from dataclasses import asdict
from typing import Any

from apps.jobs.models import Queue
from apps.jobs.workflow import Call, Plan, Stage, Workflow, register
from apps.recognition.judging import read_one
from apps.recognition.method import Card, all_methods, method_of
from apps.recognition.models import Prediction, TrainedModel, Training
from apps.recognition.versions import add_version, promote
from dancesite import storage


@register
class Train(Workflow[Training]):
    kind = "training"
    model = Training

    def plan(self) -> Plan:
        (card,) = yield Stage("Training on all the clips", [Call(self.train)], until=1)
        return {"card": card}

    def train(self) -> dict[str, Any]:
        weights, card = all_methods()[self.job.dataset.medium].train(self.job.run, self.progress)
        storage.write_bytes(f"{self.job.folder}/weights", weights)
        return asdict(card)

    def record(self, result: Any) -> None:
        job = self.job
        model, _ = TrainedModel.objects.get_or_create(
            owner=job.owner, name=job.model_name, medium=job.dataset.medium
        )
        version = add_version(
            model, storage.read_bytes(f"{job.folder}/weights"), Card(**result["card"]), job.run
        )
        if model.champion_id is None:
            promote(version)
        job.result = {"model": model.pk, "version": version.number}
        job.save(update_fields=["result"])


@register
class Predict(Workflow[Prediction]):
    kind = "prediction"
    model = Prediction
    queue = Queue.IMPORTS

    def plan(self) -> Plan:
        yield Stage("Reading the file", [Call(self.read)], until=0.9)
        (verdict,) = yield Stage("Judging it", [Call(self.judge)], until=1)
        return verdict

    def read(self) -> None:
        job = self.job
        with storage.local_path(job.original) as path:
            clip = read_one(path, job.version.model.medium, job.corrections, self.progress)
        storage.write_bytes(job.stored_clip, clip)

    def judge(self) -> dict[str, Any]:
        version = self.job.version
        return asdict(
            method_of(version).judge(version, storage.read_bytes(self.job.stored_clip), self.progress)
        )
