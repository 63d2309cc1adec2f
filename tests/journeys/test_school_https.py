import ssl
from contextlib import suppress

import pytest
import requests

from dancesite import certificates
from tests.support.services import wait_for


def test_a_phone_that_installs_the_certificate_trusts_the_server(installation):
    installation.start(
        "serve", "--https", "127.0.0.1", "--host", "127.0.0.1", "--port", installation.port, "--workers", 0
    )
    link = wait_for(installation.printed_link)
    site = f"https://127.0.0.1:{installation.port}"
    assert link.startswith(site)
    with pytest.raises(requests.exceptions.SSLError):
        requests.get(site)

    authority = installation.folder / "data/https/127.0.0.1/authority.crt"
    with requests.Session() as phone:
        assert phone.get(f"{site}/certificate.crt", verify=authority).content == authority.read_bytes()
        assert "Sign in as admin" in phone.get(link, verify=authority).text
        form = {"csrfmiddlewaretoken": phone.cookies["csrftoken"]}
        page = phone.post(link, form, headers={"Origin": site}, verify=authority)
        assert page.url == f"{site}/"
        assert all(cookie.secure for cookie in phone.cookies)


@pytest.mark.parametrize("host", ["studio.local", "192.168.1.20"])
@pytest.mark.parametrize("claimed", ["studio.local", "192.168.1.20", "bank.example", "192.168.1.21"])
def test_the_authority_can_vouch_for_its_own_host_alone(tmp_path, monkeypatch, host, claimed):
    certificates.issue(tmp_path, host)
    draft = certificates.draft
    monkeypatch.setattr(certificates, "draft", lambda name, _, *rest: draft(name, f"Dancesite {host}", *rest))
    certificates.issue(tmp_path, claimed)
    assert handshake_succeeds(tmp_path, claimed) == (claimed == host)


def handshake_succeeds(folder, host):
    server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server.load_cert_chain(folder / "server.crt", folder / "server.key")
    up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
    client = ssl.create_default_context(cafile=folder / "authority.crt").wrap_bio(
        down, up, server_hostname=host
    )
    try:
        for end in (client, server.wrap_bio(up, down, server_side=True)):
            with suppress(ssl.SSLWantReadError):
                end.do_handshake()
        client.do_handshake()
    except ssl.SSLCertVerificationError:
        return False
    return True
