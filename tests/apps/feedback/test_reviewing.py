from base64 import b64encode

import numpy as np
import pytest
from django.contrib.auth.models import User

from apps.accounts.tokens import key_for
from apps.feedback import labellers, reviewing
from apps.feedback.models import Decision, Feedback
from apps.feedback.views.queue import keys_for
from tests.support.songs import song_file
from workers.errors import InputError

LIST, HISTORY = "/review/feedback/feedback/", "/review/feedback/decision/"
QUEUE = f"{LIST}queue/"
SOUND = b64encode(song_file("samba", seconds=3)).decode()


def reviews(*records):
    return [Feedback.objects.values_list("review", "reviewed_label").get(pk=each.pk) for each in records]


def test_the_queue_starts_with_what_can_be_heard_and_then_what_surprised_the_model(give, pages, api):
    def judged(label, confidence, **more):
        return give(label, guess="samba", confidence=confidence, **more).pk

    sure, unsure, slip, blunder = (
        judged(*case) for case in [("samba", 0.9), ("samba", 0.3), ("jive", 0.3), ("jive", 0.9)]
    )
    playable = judged("samba", 0.99, audio=SOUND)
    give()
    order = [each["id"] for each in api.get("/api/v1/feedback/?queue=true").json()["results"]]
    assert order == [playable, blunder, slip, unsure, sure]
    assert "<audio" in pages.get(QUEUE).text
    assert pages.get(QUEUE, {"skipped": 2}).context["item"].pk == slip
    assert "You skipped the rest" in pages.get(QUEUE, {"skipped": 5}).text


def test_labelling_moves_on_and_undo_steps_back_through_the_history(give, pages):
    first, second = give("jive", guess="samba", confidence=0.9), give("jive", guess="samba", confidence=0.8)
    assert pages.post(f"{QUEUE}?item={first.pk}", {"label": "tango"}, follow=True).context["item"] == second
    pages.post(f"{QUEUE}?item={second.pk}", {"reject": ""})
    pages.post(f"{QUEUE}?item={first.pk}", {"label": ""})
    assert reviews(first, second) == [("accepted", ""), ("rejected", "")]
    assert pages.post(QUEUE, {"undo": ""}, follow=True).context["item"] == first
    pages.post(QUEUE, {"undo": ""})
    assert reviews(first, second) == [("accepted", "tango"), ("waiting", "")]
    history = pages.get(HISTORY)
    assert (history.context["cl"].result_count, history.text.count("(undone)")) == (3, 2)
    assert (
        "one of the model"
        in pages.post(f"{QUEUE}?item={second.pk}", {"label": "polonaise"}, follow=True).text
    )


def test_what_cannot_be_checked_is_accepted_at_one_stroke(give, pages):
    records = give("chacha"), give("paso_doble"), give("jive", audio=SOUND)
    assert "Accept “Cha-cha”" in pages.get(QUEUE, {"item": records[0].pk}).text
    pages.post(QUEUE, {"accept_unplayable": ""})
    assert reviews(*records) == [("accepted", "chacha"), ("accepted", "paso_doble"), ("waiting", "")]


def test_a_duplicate_of_what_can_be_played_still_waits_to_be_heard(give, music, pages):
    same = np.zeros(len(music.centre))
    records = give("jive", same, audio=SOUND), give("jive", same, listener=2)
    pages.post(QUEUE, {"accept_unplayable": ""})
    assert reviews(*records) == [("waiting", "")] * 2


def test_duplicates_are_accepted_by_a_majority_of_listeners(give, music, pages, api):
    same, tied = np.zeros(len(music.centre)), np.ones(len(music.centre))
    votes = [("jive", 1), ("jive", 1), ("jive", 1), ("tango", 2), ("tango", 3)]
    copies = [give(label, same, listener) for label, listener in votes]
    split = [give("jive", tied, 1), give("tango", tied, 2)]
    assert pages.get(LIST, {"has": "duplicates"}).context["cl"].result_count == 7

    chosen = {"action": "accept", "_selected_action": [copies[0].pk, split[0].pk]}
    assert "evenly split on 1" in pages.post(LIST, chosen, follow=True).text
    assert reviews(*copies, *split) == [("accepted", "tango")] * 5 + [("waiting", "")] * 2
    assert api.post(f"/api/v1/feedback/{split[0].pk}/label/", {"label": "samba"}).json() == {"decided": 2}
    assert api.post("/api/v1/feedback/accept/", {"ids": [split[0].pk]}).json() == {"decided": 0}
    assert api.post("/api/v1/feedback/reject/", {"ids": [copies[0].pk]}).json() == {"decided": 5}
    assert api.post("/api/v1/feedback/undo/").json() == {"decided": 5}
    assert reviews(copies[0], split[1]) == [("accepted", "tango"), ("accepted", "samba")]


def test_a_listener_who_is_often_overruled_is_flagged(give, owner, pages, api):
    for listener, overruled in ((1, 3), (2, 2)):
        for number in range(5):
            reviewing.label(owner, give("jive", listener=listener), "tango" if number < overruled else "jive")
    flagged = pages.get(LIST, {"has": "flag"}).context["cl"].result_list
    assert [each.listener.int for each in flagged] == [1] * 5
    assert api.get("/api/v1/feedback/?flagged=true").json()["count"] == 5
    assert pages.get(QUEUE, {"item": give("jive", listener=1).pk}).context["flagged"]
    assert not pages.get(QUEUE, {"item": give("jive", listener=2).pk}).context["flagged"]


def test_reviewers_cannot_pick_out_a_users_feedback(give, pages, owner):
    assert pages.get(LIST, {"sender__id__exact": owner.pk}).status_code == 400


def test_every_class_has_a_key_that_starts_no_other():
    assert keys_for(["a"] * 10) == list("1234567890")
    assert keys_for(["a"] * 13)[::12] == ["01", "13"]


@pytest.mark.parametrize("admin", ["review", "admin"])
@pytest.mark.parametrize("role", ["outsider", "viewer"])
def test_staff_see_nothing_of_a_model_that_they_cannot_edit(give, model, owner, sign_in, admin, role):
    item, stranger = give("jive", audio=SOUND, guess="paso_doble"), sign_in("stranger", is_staff=True)
    reviewing.label(owner, item, "jive")
    if role == "viewer":
        model.viewers.add(stranger.user)
    base = f"/{admin}/feedback/feedback/"
    for address in (base, f"{base}queue/", f"/{admin}/feedback/decision/", "/field/", "/api/v1/feedback/"):
        text = stranger.get(address).text
        assert not any(secret in text for secret in (model.name, "paso_doble", "labelled it")), address
    assert stranger.get(f"{base}{item.pk}/recording").status_code == 404
    assert stranger.post(f"{base}queue/?item={item.pk}", {"reject": ""}).status_code == 404
    assert stranger.post("/api/v1/feedback/reject/", {"ids": [item.pk]}).status_code == 400
    stranger.post(base, {"action": "reject", "_selected_action": [item.pk], "select_across": 1})
    assert Decision.objects.count() == 1


def test_a_labeller_reviews_what_is_assigned_and_does_nothing_else(give, model, starter, sign_in, client):
    item = give("jive")
    labellers.assign(model, starter.owner, "lee")
    lee = sign_in("lee")
    lee.post(f"{QUEUE}?item={item.pk}", {"label": "jive"})
    assert (reviews(item), lee.get("/account/").status_code) == ([("accepted", "jive")], 200)

    assert "/datasets/" not in lee.get("/account/").text

    for address in ("/", "/datasets/", "/listen/", "/field/", "/admin/", model.get_absolute_url()):
        assert lee.get(address).url == QUEUE
    for address in (
        "/datasets/new/",
        "/classify/",
        f"/models/{starter.pk}/copy/",
        f"{LIST}{item.pk}/delete/",
    ):
        assert lee.post(address).status_code == 403
    token = {"Authorization": f"Token {key_for(lee.user)}"}
    for path in ("datasets/", "retrainings/", "listen/", "models/"):
        assert client.post(f"/api/v1/{path}", headers=token).status_code == 403
    assert client.get("/api/v1/feedback/", headers=token).json()["count"] == 1

    labellers.unassign(model, "Lee")
    lee.post(QUEUE, {"undo": ""})
    assert (reviews(item), lee.get("/api/v1/feedback/").json()["count"]) == ([("accepted", "jive")], 0)


def test_only_an_administrator_makes_a_labeller_and_nobody_is_demoted_to_one(
    model, starter, owner, api, sign_in
):
    address = f"/api/v1/models/{model.pk}/labellers/"
    assert api.post(address, {"user": "lee"}, format="json").status_code == 400
    User.objects.create_user("colleague")
    with pytest.raises(InputError, match="full account"):
        labellers.assign(starter, starter.owner, "colleague")
    page = sign_in("admin").post(f"/models/{starter.pk}/labellers/", {"user": "lee"}, follow=True)
    assert "/sign-in/" in page.text
    assert api.post(address, {"user": "lee"}, format="json").json() == {
        "labellers": ["lee"],
        "sign_in_path": None,
    }


def test_a_stranger_is_sent_to_the_usual_sign_in_page(site, client):
    assert client.get(QUEUE, follow=True).redirect_chain[-1][0] == f"/sign-in/?next={QUEUE}"
