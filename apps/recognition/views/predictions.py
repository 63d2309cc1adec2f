"""The Classify page and its results."""

from collections.abc import Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Any

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from apps.accounts.access import SignedInRequest, fetch
from apps.datasets.clip_data import medium_by_suffix
from apps.datasets.models import Medium
from apps.datasets.playback import Video, playback
from apps.datasets.single_files import name_of
from apps.jobs import lifecycle
from apps.jobs.models import Job
from apps.recognition.forms import ClassifyForm
from apps.recognition.judging import RATE_UNSTATED
from apps.recognition.library.tables import draft_library, holds_several, start_library
from apps.recognition.methods import METHODS, loaded
from apps.recognition.models import Library, Prediction, TrainedModel
from apps.recognition.predicting import predict, predict_again
from apps.recognition.reports import track_list
from apps.recognition.versions import model_for, still_usable, usable_models
from apps.recognition.workflows import web_copy_of
from dancesite import storage
from dancesite.downloads import download, stored_file
from workers.errors import InputError, naming
from workers.motion.storage import motion_from_bytes

LISTED_RESULTS = 25


def fetch_prediction(request: HttpRequest, pk: int) -> Prediction:
    return fetch(request, Prediction.objects.select_related("version__model").defer("version__weights"), pk)


def chosen_person(request: HttpRequest, prediction: Prediction) -> int:
    people = {str(person): person for person in range(len(prediction.dancers))}
    return people.get(request.GET.get("person", ""), 0)


def tonight(model: TrainedModel | None, ticked: Sequence[str]) -> list[tuple[str, str, bool]]:
    """The label and name of each dance of a music model, and whether it is ticked."""
    if not (model and model.champion and model.medium == Medium.AUDIO):
        return []
    unticked: Sequence[int] = range(len(model.champion.names))
    with suppress(InputError):  # they may be another model's
        unticked = loaded(model.champion).only(ticked).unticked if ticked else unticked
    named = enumerate(model.champion.names.items())
    return sorted(((label, name, at not in unticked) for at, (label, name) in named), key=itemgetter(1))


def asked_model(request: HttpRequest, models: QuerySet[TrainedModel]) -> TrainedModel | None:
    """That of the address, by which a page fetches the dances of a model that has just been chosen."""
    pk = request.GET.get("model", "")
    return models.filter(pk=pk).first() if pk.isdecimal() else None


def classify(request: SignedInRequest) -> HttpResponse:
    bound = (request.POST, request.FILES) if request.method == "POST" else ()
    models = usable_models(request.user)
    form = ClassifyForm(models, *bound, initial={"model": request.GET.get("model")})
    if form.is_valid():
        try:
            return redirect(send(request.user, **form.cleaned_data))
        except InputError as error:
            form.add_error(None, str(error))
    results = Job.objects.visible_to(request.user).filter(
        Q(prediction__isnull=False) | Q(library__local_path="")
    )
    results = results.select_related("prediction", "library")
    page = Paginator(results, LISTED_RESULTS).get_page(request.GET.get("page"))
    model = asked_model(request, models) or model_for(request.user, Medium.AUDIO, own_model=True)
    context = {
        "form": form,
        "tonight": tonight(model, []),
        "page": page,
        "unfinished": any(each.is_active for each in page),
    }
    return render(request, "recognition/classify.html", context)


def send(owner: User, file: list[File], keep_audio: bool, **choices: Any) -> Prediction | Library:
    """One clip gets an answer, and several get a table."""
    if len(file) == 1 and not holds_several(file[0]):
        with naming(name_of(file[0])):
            return predict(owner, file[0], keep_audio=keep_audio, own_model=True, **choices)
    library = draft_library(owner, own_model=True, **choices)
    start_library(library, file)
    return library


def is_usual(user: User, model: TrainedModel | None, suffix: str) -> bool:
    """Whether such a file gets this model unasked. If so, the next file, perhaps a video, is not given it."""
    return model == model_for(user, medium_by_suffix(suffix) or Medium.MOTION, own_model=True)


def prediction(request: SignedInRequest, pk: int) -> HttpResponse:
    """Posting to it judges the same file again."""
    prediction = fetch_prediction(request, pk)
    model = still_usable(request.user, prediction.version)
    initial = {"model": model, "fps": prediction.corrections.get("fps")}
    models = usable_models(request.user).filter(medium=prediction.medium)
    form = ClassifyForm(models, request.POST or None, initial=initial).for_judging_again()
    if form.is_valid():
        try:
            given = form.cleaned_data
            return redirect(predict_again(prediction, given["model"] or model, given["fps"], given["dances"]))
        except InputError as error:
            form.add_error(None, str(error))
    dancers, person = prediction.dancers, chosen_person(request, prediction)
    prediction = prediction.of_person(person)
    report = METHODS[prediction.medium].report(prediction) if prediction.is_done else None
    if report and person:
        report.context["motion"] += f"?person={person}"
    context = {
        "prediction": prediction,
        "report": report,
        "chosen_model": None if is_usual(request.user, model, prediction.suffix) else model,
        "dancers": dancers,
        "person": person,
        "form": form,
        "tonight": tonight(asked_model(request, models) or model, prediction.dances),
        "lacks_rate": prediction.error.startswith(RATE_UNSTATED),
    }
    return render(request, "recognition/prediction.html", context)


def motion(request: HttpRequest, pk: int) -> HttpResponse:
    prediction = fetch_prediction(request, pk)
    clip = prediction.clip_of(chosen_person(request, prediction))
    if not (prediction.is_done and prediction.medium == Medium.MOTION and default_storage.exists(clip)):
        raise Http404
    moving = motion_from_bytes(storage.read_bytes(clip))
    video = Video(reverse("prediction-original", args=[pk], query={"playable": 1}))
    return playback(request, {prediction.file_name: moving}, video)


def original(request: HttpRequest, pk: int) -> HttpResponseBase:
    prediction = fetch_prediction(request, pk)
    if not prediction.keeps_file:
        raise Http404
    if "playable" in request.GET and default_storage.exists(web_copy_of(prediction)):
        return stored_file(request, web_copy_of(prediction), "video.mp4")
    return stored_file(request, prediction.original, prediction.file_name)


def tracks(request: HttpRequest, pk: int, form: str) -> HttpResponse:
    return download(*track_list(fetch_prediction(request, pk), form))


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    lifecycle.delete(fetch_prediction(request, pk))
    return redirect("classify")
