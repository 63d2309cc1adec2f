"""HTTPS on a private network, where no public authority will sign: phones give no microphone without it."""

import ipaddress
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from workers.errors import InputError

AUTHORITY_DAYS = 3650
SERVER_DAYS = 390  # phones refuse a longer life
EVERY_ADDRESS = [x509.IPAddress(ipaddress.ip_network(network)) for network in ("0.0.0.0/0", "::/0")]
SIGNING_ONLY = x509.KeyUsage(False, False, False, False, False, True, True, False, False)


def folder_for(data: Path, host: str) -> Path:
    if not re.fullmatch(r"[a-z0-9][a-z0-9.-]{0,52}", host):
        raise InputError(
            f"“{host}” is not a name or IPv4 address; give one such as 192.168.1.20 or studio.local."
        )
    return data / "https" / host


def issue(folder: Path, host: str) -> None:
    """Write a fresh server.crt and server.key, signed by authority.crt, which is made once."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (folder / "authority.crt").exists():
        key = new_key(folder / "authority.key")
        authority = (
            draft(f"Dancesite {host}", f"Dancesite {host}", key, AUTHORITY_DAYS)
            .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
            .add_extension(SIGNING_ONLY, critical=True)
            .add_extension(only_for(host), critical=True)
        )
        save(authority, key, folder / "authority.crt")
    signer = serialization.load_pem_private_key((folder / "authority.key").read_bytes(), None)
    assert isinstance(signer, ec.EllipticCurvePrivateKey)
    name = x509.IPAddress(ipaddress.ip_address(host)) if is_address(host) else x509.DNSName(host)
    server = (
        draft("Dancesite server", f"Dancesite {host}", new_key(folder / "server.key"), SERVER_DAYS)
        .add_extension(x509.SubjectAlternativeName([name]), critical=False)
        .add_extension(x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(
            x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), critical=False
        )
    )
    save(server, signer, folder / "server.crt")


def only_for(host: str) -> x509.NameConstraints:
    """Students install the authority on their own phones, so it must not vouch for any other site."""
    if is_address(host):
        return x509.NameConstraints(
            [x509.IPAddress(ipaddress.ip_network(host)), x509.DNSName("invalid")], None
        )
    return x509.NameConstraints([x509.DNSName(host)], EVERY_ADDRESS)


def is_address(host: str) -> bool:
    try:
        return bool(ipaddress.ip_address(host))
    except ValueError:
        return False


def new_key(path: Path) -> ec.EllipticCurvePrivateKey:
    key = ec.generate_private_key(ec.SECP256R1())
    path.write_bytes(
        key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
    )
    return key


def draft(subject: str, issuer: str, key: ec.EllipticCurvePrivateKey, days: int) -> x509.CertificateBuilder:
    def named(text: str) -> x509.Name:
        return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, text)])

    start = datetime.now(UTC) - timedelta(days=1)
    builder = x509.CertificateBuilder(
        named(issuer),
        named(subject),
        key.public_key(),
        x509.random_serial_number(),
        start,
        start + timedelta(days=days),
    )
    return builder.add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)


def save(builder: x509.CertificateBuilder, signer: ec.EllipticCurvePrivateKey, path: Path) -> None:
    path.write_bytes(builder.sign(signer, hashes.SHA256()).public_bytes(serialization.Encoding.PEM))
