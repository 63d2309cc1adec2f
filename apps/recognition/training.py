"""How a run becomes a model: the request, and the job."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet

from apps.datasets.labelling import clean
from apps.datasets.models import Dataset
from apps.experiments.models import Run
from apps.jobs.workflow import Call, Plan, Stage, Workflow, register
from apps.recognition.methods import METHODS, Method
from apps.recognition.models import TrainedModel, Training
from apps.recognition.versions import add_by_name, called, model_to_extend
from dancesite import storage
from workers.cards import Card
from workers.errors import InputError


@register
class Train(Workflow[Training]):
    kind = "training"
    model = Training

    @property
    def method(self) -> Method:
        return METHODS[self.job.dataset.medium]

    def plan(self) -> Plan:
        if calls := [Call(self.prepare, batch=batch) for batch in range(self.method.batches)]:
            yield Stage("Computing features", calls, until=0.5)
        (card,) = yield Stage("Training on all the clips", [Call(self.train)], until=1)
        return {"card": card}

    def prepare(self, batch: int) -> None:
        self.method.prepare(self.job.run, batch, self.progress)

    def train(self) -> dict[str, Any]:
        model, card = self.method.train(self.job.run, self.progress)
        storage.write_bytes(f"{self.job.folder}/weights", model.to_bytes())
        return card.to_json()

    def record(self, result: Any) -> None:
        job = self.job
        weights, card = storage.read_bytes(f"{job.folder}/weights"), Card.from_json(result["card"])
        version = add_by_name(job.owner, job.model_name, job.dataset.medium, weights, card, job.run)
        job.result = {"model": version.model_id, "version": version.number}
        job.save(update_fields=["result"])

    def clean_up(self) -> None:
        if self.job.is_done:
            storage.delete_folder(self.job.folder)


def create_training(owner: User, run: Run, name: str) -> Training:
    """Under the name of one of the user's models, it adds a version to that."""
    method, name = METHODS.get(run.dataset.medium), clean(name or run.dataset.name)
    if not (run.is_done and method and method.can_train(run)):
        raise InputError("Only a finished run of a default recipe can become a model; start one first.")
    model = model_to_extend(owner, name, run.dataset.medium)
    return Training.objects.create(
        kind=Train.kind, owner=owner, dataset=run.dataset, run=run, model_name=model.name if model else name
    )


def extendable_models(owner: User, dataset: Dataset) -> QuerySet[TrainedModel]:
    return TrainedModel.objects.filter(owner=owner, medium=dataset.medium, starter=False)


def usual_model(owner: User, dataset: Dataset) -> TrainedModel | None:
    """Of the owner's models from this dataset, a published one or else the last to be trained."""
    models = extendable_models(owner, dataset)
    trained = models.filter(versions__run__dataset=dataset).order_by("-versions__pk")
    named = called(dataset.name, models)
    return trained.exclude(link_token="").first() or trained.first() or next(iter(named), None)
