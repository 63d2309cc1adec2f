"""The Listen page: it speaks the browser's language, installs to the home screen and works with no signal."""

from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.templatetags.static import static
from django.urls import reverse
from django.utils import translation
from django.views.decorators.cache import cache_control
from django.views.decorators.vary import vary_on_headers

from apps.accounts.access import SignedInRequest
from apps.recognition.models import TrainedModel
from apps.recognition.views.listening import LONGEST_SECONDS, chosen_model, music_models, published_model
from workers.audio.decoding import SAMPLE_RATE
from workers.music.counting import MARKS
from workers.music.dances import ANY_WALTZ, DANCES
from workers.music.ear import WINDOW

COLOUR = "#0e0c0d"
ICON_SIZES = (192, 512)
FORM_BYTES = 10_000
"""Room for what a request holds besides its file."""


def page(request: SignedInRequest) -> HttpResponse:
    model = chosen_model(request)
    return render_page(
        request,
        model,
        endpoint=reverse("api-listen", query={"model": model.pk}),
        feedback=reverse("api-model-feedback", args=[model.pk]),
        # A private model must not stay behind on a device after its user has signed out.
        manifest=reverse("listen-manifest") if model.starter else "",
        models=music_models(request.user),
    )


@login_not_required
def public_page(request: HttpRequest, token: str) -> HttpResponse:
    try:
        model = published_model(token)
    except Http404:
        # It is still the Listen page, so that it can say why and deliver what waits in the outbox.
        response = render_page(request, None, endpoint="", feedback="", manifest="")
        response.status_code = 404
        return response
    return render_page(
        request,
        model,
        endpoint=reverse("api-public-listen", args=[token]),
        feedback=reverse("api-public-feedback", args=[token]),
        manifest=reverse("public-listen-manifest", args=[token]),
    )


@vary_on_headers("Accept-Language")
def render_page(
    request: HttpRequest,
    model: TrainedModel | None,
    *,
    endpoint: str,
    feedback: str,
    manifest: str,
    **context: Any,
) -> HttpResponse:
    """Only a page with a manifest is kept for use offline."""
    worker = reverse("listen-worker") if manifest else ""
    usual = [text for dance in (*DANCES.values(), ANY_WALTZ) for text in (dance.name, dance.hint)]
    upload = {"bytes": settings.DATA_UPLOAD_MAX_MEMORY_SIZE - FORM_BYTES, "seconds": LONGEST_SECONDS}
    with translation.override(translation.get_language_from_request(request)):
        context |= {
            "model": model,
            "manifest": manifest,
            "colour": COLOUR,
            "audio_days": settings.FEEDBACK_AUDIO_DAYS,
            "settings": {
                "endpoint": endpoint,
                "feedback": feedback,
                "worker": worker,
                "rate": SAMPLE_RATE,
                "window": WINDOW,
                "upload": None if "models" in context else upload,  # signed-in users may send more
            },
            # A teacher who rewrites a hint may count the dance in another way, and gets plain numbers.
            "counts": [(DANCES[key].hint, marks.split()) for key, marks in MARKS.items()],
            "translations": [(text, own) for text in usual if (own := translation.gettext(text)) != text],
        }
        return render(request, "recognition/listen.html", context)


@login_not_required
def manifest(request: HttpRequest, token: str = "") -> HttpResponse:
    icons = [
        {
            "src": static(f"icon-{size}.png"),
            "sizes": f"{size}x{size}",
            "type": "image/png",
            "purpose": "any maskable",
        }
        for size in ICON_SIZES
    ]
    description = {
        "name": published_model(token).name if token else "Dancesite",
        "start_url": "./",
        "display": "standalone",
        "background_color": COLOUR,
        "theme_color": COLOUR,
        "icons": icons,
    }
    return JsonResponse(description, content_type="application/manifest+json")


@login_not_required
@cache_control(no_cache=True)
def worker(request: HttpRequest) -> HttpResponse:
    """A service worker governs the addresses beside its own, so it cannot be a static file."""
    scripts = sorted(
        f"js/listen/{path.name}" for path in (settings.ASSETS_DIR / "static/js/listen").iterdir()
    )
    assets = [static(name) for name in (*scripts, "css/tokens.css", "css/listen.css", "icon.svg")]
    return render(request, "recognition/listen_worker.js", {"assets": assets}, content_type="text/javascript")
