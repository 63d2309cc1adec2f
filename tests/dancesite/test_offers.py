"""A viewer follows every link and presses every button that the pages show, and none refuses her."""

import io
import re
from html.parser import HTMLParser
from urllib.parse import urldefrag, urljoin, urlsplit

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client

from apps.datasets.models import Dataset
from apps.experiments.creation import create_run
from apps.jobs import lifecycle
from tests.support.app import finished_run, import_files
from tests.support.everything import one_of_everything
from tests.support.files import dance_file
from workers.motion.synthetic import STYLES, synthetic_dance

REFUSED = (401, 403, 404, 405, 500)
NOT_PAGES = re.compile(r"/static/|/api/|/sign-out/|.*/files/|.*\.(csv|npz|zip|json)$")


class Offers(HTMLParser):
    """The addresses that a page links to or loads, and those that its buttons post to."""

    def __init__(self, html):
        super().__init__()
        self.links, self.posts, self.action, self.is_disabled = [], [], None, False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self.links += [given[name] for name in ("hx-get", "on-click") if name in given]
        if tag == "a" and "href" in given:
            self.links.append(given["href"])
        elif tag == "form":
            self.action = given.get("action", "") if given.get("method") == "post" else None
        elif tag == "fieldset":
            self.is_disabled = "disabled" in given
        elif tag == "button" and self.action is not None:
            is_usable = not (self.is_disabled or given.keys() & {"disabled", "hidden"})
            if is_usable and given.get("type") != "button":
                self.posts.append(given.get("formaction", self.action))

    def handle_endtag(self, tag):
        if tag == "form":
            self.action = None
        elif tag == "fieldset":
            self.is_disabled = False


def status_of_post(client, address):
    with transaction.atomic():
        status = client.post(address).status_code
        transaction.set_rollback(True)
    return status


def walk(client):
    """The pages that can be reached from the first, and each offer on them that is refused."""
    waiting, seen, pages, refused = [("/", "")], set(), {}, set()
    for address, source in waiting:
        path, query = urlsplit(address)[2:4]
        sort = (path, re.sub(r"(?<!kind)=[^&]*", "", query))
        if sort in seen or NOT_PAGES.match(path):
            continue
        seen.add(sort)
        response = client.get(address)
        if response.status_code in REFUSED:
            refused.add(f"{source} links to {address}")
        elif response.status_code == 302:
            waiting.append((urljoin(address, response.url), source))
        elif response["Content-Type"].startswith("text/html"):
            pages[address] = response.text
            offers = Offers(response.text)
            links = (urldefrag(urljoin(address, link)).url for link in offers.links)
            waiting += [(link, address) for link in links if link.startswith("/")]
            for target in {urljoin(address, post) for post in offers.posts}:
                if not NOT_PAGES.match(target) and status_of_post(client, target) in REFUSED:
                    refused.add(f"{source} leads to {address}, which posts to {target}")
    return pages, refused


def without_rate():
    np.save(file := io.BytesIO(), synthetic_dance(STYLES[0], 1, 1, 4.0).positions)
    return file.getvalue()


def test_a_viewer_is_offered_nothing_that_would_be_refused(run, owner, monkeypatch):
    things, dances = one_of_everything(run), run.dataset
    first, second = dances.clips.values_list("name", flat=True)[:2]
    finished = [
        finished_run(dances, "style"),
        finished_run(dances, "thresholds", run=run.pk),
        finished_run(dances, "restoration", clip=first),
        finished_run(dances, "motifs", clip=first),
        finished_run(dances, "comparison", clip=first, other=second),
    ]
    unsettled = Dataset.objects.create(owner=owner, name="Unsettled")
    import_files(
        unsettled, {"a.npz": dance_file(), "no-rate.npy": without_rate(), "broken.bvh": b"HIERARCHY"}
    )
    waiting, cancelled = (create_run(owner, dances, "restoration", {}) for _ in range(2))
    for unfinished in (waiting, cancelled):
        lifecycle.start(unfinished)
    lifecycle.cancel(cancelled)
    viewer = User.objects.create_user("viewer")
    for shared in (dances, unsettled, things["models"]):
        shared.viewers.add(viewer)
    client = Client()
    client.force_login(viewer)
    monkeypatch.setattr(transaction, "on_commit", lambda action, **options: None)  # each post is undone

    pages, refused = walk(client)

    assert not refused, "\n".join(sorted(refused))
    reached = [*finished, waiting, cancelled, unsettled, things["clips"], things["models"]]
    assert {each.get_absolute_url() for each in reached} <= pages.keys()
    assert not [address for address, html in pages.items() if re.search("New run|Review feedback", html)]
    assert "how many frames a second?" in pages[unsettled.get_absolute_url()]
    assert not [address for address, html in pages.items() if re.search(r"[\s(“]--[a-z]+\b[^:]", html)]
