"""An admin page that was opened before somebody else's change."""

from html.parser import HTMLParser

from apps.datasets.models import Clip
from tests.support.app import import_files
from tests.support.files import dance_files


class Boxes(HTMLParser):
    """What a browser would send for a page's form, untouched."""

    def __init__(self, page):
        super().__init__()
        self.sent, self.open = {}, None
        self.feed(page.content.decode())

    def handle_starttag(self, tag, attributes):
        box = dict(attributes)
        if tag in ("select", "textarea"):
            self.open = box["name"]
        elif tag == "option" and "selected" in box:
            self.sent[self.open] = [box["value"]]
        elif tag == "input" and box["type"] in ("text", "hidden", "number") and "name" in box:
            self.sent.setdefault(box["name"], []).append(box.get("value", ""))
        elif tag == "input" and "checked" in box:
            self.sent.setdefault(box["name"], []).append(box.get("value", "on"))

    def handle_data(self, text):
        if self.lasttag == "textarea" and self.open and self.open not in self.sent:
            self.sent[self.open] = [text.strip()]


def test_it_does_not_share_a_dataset_again(admin_client, dataset, django_user_model):
    dataset.viewers.add(django_user_model.objects.create_user("guest"))
    address = f"/admin/datasets/dataset/{dataset.pk}/change/"
    stale = Boxes(admin_client.get(address)).sent
    dataset.viewers.clear()

    assert admin_client.post(address, stale | {"name": "Renamed"}).status_code == 302
    dataset.refresh_from_db()
    assert (dataset.name, dataset.viewers.count()) == ("Renamed", 0)


def test_it_can_still_withdraw_access(admin_client, dataset, django_user_model):
    dataset.viewers.add(django_user_model.objects.create_user("guest"))
    address = f"/admin/datasets/dataset/{dataset.pk}/change/"
    admin_client.post(address, Boxes(admin_client.get(address)).sent | {"viewers": []})
    assert not dataset.viewers.exists()


def test_it_does_not_undo_a_label(admin_client, dataset):
    import_files(dataset, dict([next(iter(dance_files().items()))]))
    clip = Clip.objects.get()
    address = f"/admin/datasets/clip/{clip.pk}/change/"
    stale = Boxes(admin_client.get(address)).sent
    Clip.objects.update(label="Tango", fields={"dancer": "d9"})

    assert admin_client.post(address, stale | {"name": "Renamed"}).status_code == 302
    clip.refresh_from_db()
    assert (clip.name, clip.label, clip.fields) == ("Renamed", "Tango", {"dancer": "d9"})
