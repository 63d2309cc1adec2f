from apps.feedback import reviewing

LIST = "/review/feedback/feedback/"


def listed(pages, **query):
    return list(pages.get(LIST, query).context["cl"].result_list)


def test_the_list_narrows_by_guess_label_and_device(give, pages):
    jive, tango = give("jive", guess="samba"), give("tango", guess="rumba")
    assert listed(pages, guess="samba") == listed(pages, label="jive") == [jive]
    assert (listed(pages, device="Other"), listed(pages, device="iPhone")) == ([tango, jive], [])


def test_a_listener_is_flagged_for_what_is_not_on_the_page(give, pages, owner):
    for _ in range(3):
        reviewing.label(owner, give("jive", listener=1), "tango")
    give("jive", listener=1), give("jive", listener=2)
    flags = {each.listener.int: each.flagged for each in listed(pages, review="waiting")}
    assert flags == {1: True, 2: False}
    assert [each.listener.int for each in listed(pages, has="no-flag")] == [2]
