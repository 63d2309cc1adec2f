"""How a run becomes a model: the request, and the job."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import orjson
from django.contrib.auth.models import User
from django.db.models import QuerySet

from apps.datasets.labelling import clean
from apps.datasets.models import Dataset, Medium
from apps.experiments.classification import FEATURE_BATCHES, RunClips
from apps.experiments.kinds.style import record as style_record
from apps.experiments.models import Run
from apps.jobs.workflow import Call, Plan, Stage, Workflow, register
from apps.recognition.methods import METHODS, MusicMethod, source_of
from apps.recognition.models import TrainedModel, Training
from apps.recognition.versions import add_by_name, called, model_to_extend
from dancesite import storage
from workers.cards import Card, style_card
from workers.errors import InputError
from workers.model_files import Model
from workers.style.default_recipe import has_guessed_depth
from workers.style.model import StyleModel
from workers.style.training import Layout, TrainingSet, calibrated, fit_heads, survey, try_heads
from workers.types import ignore_progress


@register
class Train(Workflow[Training]):
    kind = "training"
    model = Training

    def plan(self) -> Plan:
        if self.job.dataset.medium == Medium.MOTION:
            return (yield from self.style_plan())
        (card,) = yield Stage("Training on all the clips", [Call(self.train_music)], until=1)
        return {"card": card}

    def train_music(self) -> dict[str, Any]:
        return self.keep(*MusicMethod().train(self.job.run, self.progress))

    def style_plan(self) -> Plan:
        run = self.job.run
        calls = [Call(self.prepare, batch=batch) for batch in range(min(FEATURE_BATCHES, len(run.clips)))]
        batches = yield Stage("Computing features", calls, until=0.5)
        unusable = sorted(pair for batch in batches for pair in batch["unusable"])
        guessed = sorted(content for batch in batches for content in batch["guessed_depth"])

        all_dimensions = [recipe.dimensions for recipe in style_record.recipes_to_train(run)]
        calls = [Call(self.survey, unusable=unusable, dimensions=each) for each in all_dimensions]
        surveys = yield Stage("Choosing what to learn from", calls, until=0.55)
        clips, folds = {"unusable": unusable, "copies": surveys[0]["copies"]}, range(surveys[0]["folds"])

        parts = [clips | {"dimensions": each["dimensions"], "layouts": each["layouts"]} for each in surveys]
        calls = [Call(self.fit, **part) for part in parts]
        calls += [Call(self.try_fold, fold=fold, **part) for part in parts for fold in folds]
        yield Stage("Training on all the clips, and on folds of them", calls, until=0.97)
        finish = Call(self.finish, folds=len(folds), guessed_depth=guessed, **clips)
        (card,) = yield Stage("Setting its limits", [finish], until=1)
        return {"card": card}

    def prepare(self, batch: int) -> dict[str, Any]:
        """Cache the features that the run did not, and note the clips that have a tracker's depth."""
        run = self.job.run
        clips, positions = RunClips(run), range(batch, len(run.clips), FEATURE_BATCHES)
        clips.read, recipes = lru_cache(maxsize=1)(clips.read), style_record.recipes_to_train(run)
        unusable: dict[int, str] = {}
        guessed = []
        for done, position in enumerate(positions, start=1):
            content = clips.records[position].content
            unusable |= clips.cache([position], recipes, ignore_progress)
            if position not in unusable and has_guessed_depth(clips.read(content)):
                guessed.append(content)
            self.progress(done / len(positions))
        return {"unusable": list(unusable.items()), "guessed_depth": guessed}

    def survey(self, unusable: list[Any], dimensions: int) -> dict[str, Any]:
        copies = style_record.copies_of(self.job.run, dict(unusable))
        training = self.training_set(unusable, copies)
        found = {"layouts": survey(training, dimensions), "folds": len(training.calibration_folds)}
        return found | {"dimensions": dimensions, "copies": copies}

    def fit(self, dimensions: int, layouts: list[Layout], **clips: Any) -> None:
        training = self.training_set(**clips)
        part = StyleModel(training.sample.classes, fit_heads(training, dimensions, layouts, self.progress))
        storage.write_arrays(f"{self.job.folder}/heads{dimensions}", part.stored_arrays())

    def try_fold(self, dimensions: int, layouts: list[Layout], fold: int, **clips: Any) -> None:
        training = self.training_set(**clips)
        tests = try_heads(training, dimensions, layouts, training.calibration_folds[fold], self.progress)
        storage.write_bytes(f"{self.job.folder}/tests{dimensions}-{fold}", orjson.dumps(tests))

    def finish(self, folds: int, guessed_depth: list[str], **clips: Any) -> dict[str, Any]:
        run, folder, training, heads = self.job.run, self.job.folder, self.training_set(**clips), []
        for dimensions in training.features:
            part = StyleModel.from_arrays(storage.read_arrays(f"{folder}/heads{dimensions}"))
            tests = [
                orjson.loads(storage.read_bytes(f"{folder}/tests{dimensions}-{n}")) for n in range(folds)
            ]
            heads += calibrated(training, part.heads, tests)
        learnt, lengths = training.sample, {clip["content"]: clip["seconds"] for clip in run.clips}
        model = StyleModel(
            learnt.classes, heads, not set(guessed_depth).isdisjoint(learnt.contents), training.body
        )
        seconds, result = [lengths[each] for each in learnt.contents], style_record.result_of(run)
        return self.keep(model, style_card(model, learnt, seconds, source_of(run), result))

    def training_set(self, unusable: list[Any], copies: Sequence[Sequence[int]]) -> TrainingSet:
        return style_record.training_set(self.job.run, dict(unusable), copies)

    def keep(self, model: Model, card: Card) -> dict[str, Any]:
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
