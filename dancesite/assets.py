"""Sends scripts and styles compressed. Pages are left as they are, since their size could betray a secret."""

import tempfile
import threading
from importlib.metadata import version
from pathlib import Path

import brotli
from django.conf import settings
from django.http import FileResponse, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import conditional_page
from platformdirs import user_cache_path

from dancesite.middleware import View

PLOTLY_URL = f"{settings.STATIC_URL}plotly/plotly.min.js"


def packed_plotly() -> Path:
    """Where plotly.js is kept as Brotli, which is a quarter smaller than gzip but takes seconds to make."""
    return user_cache_path("dancesite") / f"plotly-{version('plotly')}.js.br"


def pack_plotly() -> None:
    packed = packed_plotly()
    packed.parent.mkdir(parents=True, exist_ok=True)
    script = (settings.PLOTLY_DIR / "package_data/plotly.min.js").read_bytes()
    content = brotli.compress(script, mode=brotli.MODE_TEXT, lgwin=24)
    with tempfile.NamedTemporaryFile(dir=packed.parent, delete=False) as partial:
        partial.write(content)
    Path(partial.name).replace(packed)


def pack_plotly_soon() -> None:
    if not packed_plotly().exists():
        threading.Thread(target=pack_plotly, daemon=True).start()


def compress_assets(get_response: View) -> View:
    packed = packed_plotly()

    @gzip_page
    @conditional_page  # WhiteNoise does not recognise its own ETag once gzip has weakened it
    def send_asset(request: HttpRequest) -> HttpResponseBase:
        takes_brotli = "br" in request.headers.get("Accept-Encoding", "")
        if request.path == PLOTLY_URL and takes_brotli and packed.exists():
            headers = {
                "Content-Encoding": "br",
                "Vary": "Accept-Encoding",
                "ETag": f'"{packed.name}"',
                "Cache-Control": "max-age=60, public",
            }
            return FileResponse(
                packed.open("rb"), filename="plotly.min.js", content_type="text/javascript", headers=headers
            )
        return get_response(request)

    def middleware(request: HttpRequest) -> HttpResponse:
        is_asset = request.path.startswith(settings.STATIC_URL) and request.path.endswith((".js", ".css"))
        return send_asset(request) if is_asset else get_response(request)  # type: ignore[return-value]

    return middleware
