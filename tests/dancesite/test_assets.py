import gzip

import brotli
import pytest

from dancesite import assets


@pytest.fixture
def script(settings, tmp_path, monkeypatch):
    """A short script in plotly.js's place, and an empty cache."""
    monkeypatch.setattr(assets, "packed_plotly", lambda: tmp_path / "cache/plotly.js.br")
    settings.PLOTLY_DIR = tmp_path
    (tmp_path / "package_data").mkdir()
    (path := tmp_path / "package_data/plotly.min.js").write_text("window.Plotly = {};" * 100)
    return path.read_bytes()


def test_plotly_comes_as_gzip_until_it_has_been_packed(client, script):
    accepts = {"Accept-Encoding": "gzip, br"}
    first = client.get(assets.PLOTLY_URL, headers=accepts)
    assert first["Content-Encoding"] == "gzip"
    assert len(first.getvalue()) < 1_500_000

    assets.pack_plotly()
    later = client.get(assets.PLOTLY_URL, headers=accepts)
    assert later["Content-Encoding"] == "br"
    assert brotli.decompress(later.getvalue()) == script
    assert (
        client.get(assets.PLOTLY_URL, headers=accepts | {"If-None-Match": later["ETag"]}).status_code == 304
    )
    assert "Content-Encoding" not in client.get(assets.PLOTLY_URL)


def test_a_compressed_script_is_whole_and_is_not_sent_twice(client, settings):
    accepts = {"Accept-Encoding": "gzip"}
    sent = client.get("/static/js/plots.js", headers=accepts)
    assert gzip.decompress(sent.getvalue()) == (settings.ASSETS_DIR / "static/js/plots.js").read_bytes()
    again = client.get("/static/js/plots.js", headers=accepts | {"If-None-Match": sent["ETag"]})
    assert again.status_code == 304


def test_pages_are_not_compressed(pages):
    assert "Content-Encoding" not in pages.get("/", headers={"Accept-Encoding": "gzip"})
