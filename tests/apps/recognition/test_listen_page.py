import gettext
import re
from pathlib import Path

import pytest
from django.conf import settings
from django.test import Client
from django.utils.translation import get_language

import apps.recognition
from apps.recognition.models import TrainedModel
from apps.recognition.versions import starter_for
from workers.music.dances import ANY_WALTZ, DANCES, dance_key

CATALOGUES = sorted(Path(apps.recognition.__file__).parent.glob("locale/*/LC_MESSAGES/django.po"))


@pytest.fixture
def published(owner):
    model = starter_for(owner, "audio")
    model.set_published(True)
    return model


def test_there_are_twelve_languages_besides_english():
    assert len(CATALOGUES) == len(settings.LANGUAGES) - 1 == 12


@pytest.mark.parametrize("source", CATALOGUES, ids=lambda path: path.parts[-3])
def test_each_catalogue_is_complete_and_compiled(source):
    template = (settings.ASSETS_DIR / "templates/recognition/listen.html").read_text()
    wording = {text for _, text in re.findall(r"""{% translate (["'])(.+?)\1""", template)}
    wording |= {text for dance in DANCES.values() for text in (dance.name, dance.hint)}
    wording.add(ANY_WALTZ.hint)
    entries = re.findall(r'(?:msgctxt "(.+)"\n)?msgid "(.+)"\nmsgstr "(.+)"', source.read_text("utf-8"))
    assert wording <= {english for _, english, _ in entries}
    with source.with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    for context, english, own in entries:
        assert (compiled.pgettext(context, english) if context else compiled.gettext(english)) == own
    for key, dance in DANCES.items():
        assert dance_key(compiled.gettext(dance.name)) == key


@pytest.mark.parametrize(
    ("accepted", "heading"),
    [
        ("zh-TW", "這是什麼舞？"),
        ("pt-BR", "Que dança é esta?"),
        ("sv, fr;q=0.8", "Quelle est"),
        ("sv", "Which dance"),
    ],
)
def test_the_page_follows_the_browser_and_no_other_page_does(published, accepted, heading):
    response = Client().get(published.public_path, headers={"Accept-Language": accepted})
    assert f"<h1>{heading}" in response.text
    assert "Accept-Language" in response["Vary"]
    assert get_language() == settings.LANGUAGE_CODE


def test_a_phone_downloads_the_model_again_only_when_it_has_changed(published):
    address = f"/api/v1{published.public_path}"
    known = {"If-None-Match": Client().get(address)["ETag"]}
    assert Client().get(address, headers=known).status_code == 304
    published.versions.update(operating_point={"threshold": 0.9})
    assert set(Client().get(address, headers=known).json()["thresholds"]) == {0.9}


def test_a_published_page_can_be_installed_but_a_private_model_is_not_left_on_the_device(
    published, owner, pages
):
    manifest = Client().get(Client().get(published.public_path).context["manifest"]).json()
    assert (manifest["name"], manifest["display"]) == (published.name, "standalone")
    assert all(Client().get(icon["src"]).status_code == 200 for icon in manifest["icons"])
    private = TrainedModel.objects.create(
        owner=owner, name="Own", medium="audio", champion=published.champion
    )
    assert pages.get(f"/listen/?model={private.pk}").context["settings"]["worker"] == ""
