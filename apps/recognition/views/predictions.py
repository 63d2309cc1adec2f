"""The Classify page and its results."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.files.storage import default_storage
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from apps.accounts.access import SignedInRequest, fetch
from apps.datasets.models import Medium
from apps.datasets.playback import Video, playback
from apps.jobs import lifecycle
from apps.recognition.forms import ClassifyForm
from apps.recognition.methods import METHODS
from apps.recognition.models import Prediction
from apps.recognition.predicting import own_model_for, predict, predict_again
from apps.recognition.versions import usable_models
from apps.recognition.workflows import NO_RATE, web_copy_of
from dancesite import storage
from dancesite.downloads import stored_file
from workers.errors import InputError
from workers.motion.storage import motion_from_bytes

LISTED_RESULTS = 25


def fetch_prediction(request: HttpRequest, pk: int) -> Prediction:
    return fetch(request, Prediction.objects.select_related("version__model").defer("version__weights"), pk)


def chosen_person(request: HttpRequest, prediction: Prediction) -> int:
    people = {str(person): person for person in range(len(prediction.dancers))}
    return people.get(request.GET.get("person", ""), 0)


def classify(request: SignedInRequest) -> HttpResponse:
    bound = (request.POST, request.FILES) if request.method == "POST" else ()
    models = usable_models(request.user)
    form = ClassifyForm(models, *bound, initial={"model": request.GET.get("model")})
    if form.is_valid():
        files, made, faults = form.cleaned_data.pop("file"), [], []
        for file in files:
            try:
                model = form.cleaned_data["model"] or own_model_for(request.user, file)
                given: dict[str, Any] = form.cleaned_data | {"model": model}
                made.append(predict(request.user, file, **given, wait=len(files) == 1))
            except InputError as error:
                faults.append(f"{file.name}: {error}")
        if not made:
            form.add_error(None, faults)
        elif len(files) == 1:
            return redirect(made[0])
        else:
            messages.success(request, f"Sent {len(made)} of {len(files)} files to be judged.")
            for fault in faults:
                messages.warning(request, fault)
            return redirect(reverse("classify", query={"model": request.POST.get("model", "")}))
    page = Paginator(Prediction.objects.visible_to(request.user), LISTED_RESULTS).get_page(
        request.GET.get("page")
    )
    context = {
        "form": form,
        "page": page,
        "unfinished": any(each.is_active for each in page),
        "most_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
    }
    return render(request, "recognition/classify.html", context)


def prediction(request: SignedInRequest, pk: int) -> HttpResponse:
    """Posting to it judges the same file again."""
    prediction = fetch_prediction(request, pk)
    model = prediction.version.model if prediction.version else None
    initial = {"model": model, "fps": prediction.corrections.get("fps")}
    models = usable_models(request.user).filter(medium=prediction.medium)
    form = ClassifyForm(models, request.POST or None, initial=initial)
    del form.fields["file"]
    form.fields["model"].empty_label = None  # type: ignore[attr-defined]
    if form.is_valid():
        try:
            chosen = form.cleaned_data["model"] or model
            return redirect(predict_again(prediction, chosen, form.cleaned_data["fps"]))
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
        "dancers": dancers,
        "person": person,
        "form": form,
        "lacks_rate": prediction.error == NO_RATE,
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


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    lifecycle.delete(fetch_prediction(request, pk))
    return redirect("classify")
