"""A music model's link, which works without an account."""

import io

import segno
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from apps.accounts.access import fetch, require_owner
from apps.datasets.models import Medium
from apps.recognition.models import TrainedModel


@require_POST
def publish(request: HttpRequest, pk: int) -> HttpResponse:
    model = fetch(request, TrainedModel.objects.filter(medium=Medium.AUDIO), pk)
    require_owner(request, model)
    model.set_published("withdraw" not in request.POST)
    return redirect(f"{model.get_absolute_url()}#publish")


def qr_code(request: HttpRequest, pk: int) -> HttpResponse:
    model = fetch(request, TrainedModel.objects.exclude(link_token=""), pk)
    image = io.BytesIO()
    segno.make_qr(request.build_absolute_uri(model.public_path), error="m").save(
        image, "svg", light="white", omitsize=True
    )
    return HttpResponse(image.getvalue(), "image/svg+xml")
