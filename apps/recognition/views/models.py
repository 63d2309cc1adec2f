"""The pages that make, show and publish trained models."""

import io

import segno
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from apps.accounts.access import SignedInRequest, fetch, require_owner
from apps.datasets.models import Medium
from apps.experiments.models import BULKY_FIELDS, Run
from apps.jobs import lifecycle
from apps.recognition import versions
from apps.recognition.forms import TrainingForm, UploadForm
from apps.recognition.methods import METHODS
from apps.recognition.models import ModelVersion, TrainedModel, Training
from apps.recognition.operating_points import (
    distinct_trade_offs,
    expectation,
    promise_of,
    rule_of,
    threshold_of,
)
from apps.recognition.training import create_training
from dancesite.downloads import download
from workers.cards import Card
from workers.errors import InputError


def model_list(request: SignedInRequest) -> HttpResponse:
    page = Paginator(versions.usable_models(request.user), 24).get_page(request.GET.get("page"))
    return render(request, "recognition/models.html", {"page": page})


def upload(request: SignedInRequest) -> HttpResponse:
    bound = (request.POST, request.FILES) if request.method == "POST" else ()
    form = UploadForm(request.user, *bound, initial={"name": request.GET.get("name")})
    if form.is_valid():
        try:
            version = versions.upload_version(request.user, **form.cleaned_data)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, f"Uploaded version {version.number} of “{version.model}”.")
            return redirect(version)
    return render(request, "recognition/upload.html", {"form": form})


def download_version(request: HttpRequest, pk: int) -> HttpResponse:
    return download(*versions.version_file(fetch(request, ModelVersion.objects.defer("weights"), pk)))


def model(request: SignedInRequest, pk: int) -> HttpResponse:
    model = fetch(request, TrainedModel.objects.all(), pk)
    history = list(model.versions.defer("weights"))
    asked = [version for version in history if str(version.number) == request.GET.get("version")]
    champion = next(version for version in history if version.in_use)
    shown = asked[0] if asked else champion
    shown.operating_point = versions.inherited_point(shown, champion)  # as it would be once put to use
    context = {
        "model": model,
        "versions": history,
        "version": shown,
        "card": Card.from_json(shown.card),
        "rule": rule_of(shown),
        "promise": promise_of(shown),
        "trade_offs": distinct_trade_offs(shown),
        "threshold": threshold_of(shown),
        "run": Run.objects.visible_to(request.user).defer(*BULKY_FIELDS).filter(model_versions=shown).first(),
        "editable": model.can_edit(request.user),
        "method": METHODS[model.medium],
    }
    return render(request, "recognition/model.html", context)


@require_POST
def promote(request: HttpRequest, pk: int) -> HttpResponse:
    version = fetch(request, ModelVersion.objects.defer("weights"), pk)
    versions.promote(version)
    messages.success(request, f"Version {version.number} is now in use. {expectation(version)}")
    return redirect(version.model)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    model = fetch(request, TrainedModel.objects.all(), pk)
    require_owner(request, model)
    model.delete()
    messages.success(request, f"Deleted “{model}”.")
    return redirect("models")


def train(request: SignedInRequest, pk: int) -> HttpResponse:
    run = fetch(request, Run.objects.defer(*BULKY_FIELDS), pk, to_change=True)
    form = TrainingForm(request.user, run.dataset, request.POST or None)
    if form.is_valid():
        try:
            training = create_training(request.user, run, form.cleaned_data["name"])
        except InputError as error:
            form.add_error(None, str(error))
        else:
            lifecycle.start(training)
            return redirect(training)
    return render(request, "recognition/train.html", {"run": run, "form": form})


def training(request: SignedInRequest, pk: int) -> HttpResponse:
    training = fetch(request, Training.objects.filter(owner=request.user), pk)
    if training.is_done:
        return redirect(
            reverse("model", args=[training.result["model"]], query={"version": training.result["version"]})
        )
    return render(request, "recognition/training.html", {"job": training, "editable": True})


@require_POST
def publish(request: HttpRequest, pk: int) -> HttpResponse:
    model = fetch(request, TrainedModel.objects.filter(medium=Medium.AUDIO), pk)
    require_owner(request, model)
    if "tick" in request.POST:
        try:
            versions.tick_dances(model, request.POST.getlist("dances"))
            messages.success(request, "Phones will take over your ticks when they next have a signal.")
        except InputError as error:
            messages.error(request, str(error))
    else:
        model.set_published("withdraw" not in request.POST)
    return redirect(f"{model.get_absolute_url()}#publish")


def qr_code(request: HttpRequest, pk: int) -> HttpResponse:
    model = fetch(request, TrainedModel.objects.exclude(link_token=""), pk)
    image = io.BytesIO()
    segno.make_qr(request.build_absolute_uri(model.public_path), error="m").save(
        image, "svg", light="white", omitsize=True
    )
    return HttpResponse(image.getvalue(), "image/svg+xml")
