"""A cluster's certificate authority, certificates, keys and admin token, made once and kept."""

import datetime
import ipaddress
import secrets
import shutil
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from controlplane.sandbox.private_files import write_private
from controlplane.sandbox.reservations import LOOPBACK

_LIFETIME = datetime.timedelta(days=3650)


class Credentials:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self.ca = directory / "ca.crt"
        # The API server and the node both serve with this certificate, and the former shows it to the latter.
        self.certificate = directory / "server.crt"
        self.key = directory / "server.key"
        self.service_account_key = directory / "service-accounts.key"
        self.tokens = directory / "tokens.csv"

    @property
    def admin_token(self) -> str:
        return self.tokens.read_text().partition(",")[0]

    def ensure(self) -> None:
        if self._directory.exists():
            return
        # Made aside and then renamed, so that an interrupted start leaves no half of a set.
        draft = self._directory.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        Credentials(draft)._generate()
        draft.rename(self._directory)

    def _generate(self) -> None:
        ca_key, server_key, account_key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(3))
        ca_name = _name(f"Modelward sandbox CA {secrets.token_hex(4)}")
        authority = _certificate(ca_name, ca_key, ca_name, ca_key)
        server = (
            _certificate(_name("Modelward sandbox"), server_key, ca_name, ca_key)
            .add_extension(
                x509.SubjectAlternativeName(
                    [x509.IPAddress(ipaddress.ip_address(LOOPBACK)), x509.DNSName("localhost")]
                ),
                critical=False,
            )
            .add_extension(
                x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH]),
                critical=False,
            )
        )
        pem = serialization.Encoding.PEM
        for file, certificate in ((self.ca, authority), (self.certificate, server)):
            file.write_bytes(certificate.sign(ca_key, hashes.SHA256()).public_bytes(pem))
        for file, key in ((self.key, server_key), (self.service_account_key, account_key)):
            text = key.private_bytes(pem, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption())
            write_private(file, text.decode())
        write_private(self.tokens, f"{secrets.token_hex(24)},admin,admin,system:masters\n")


def _name(common_name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common_name)])


def _certificate(
    subject: x509.Name, key: ec.EllipticCurvePrivateKey, issuer: x509.Name, issuer_key: ec.EllipticCurvePrivateKey
) -> x509.CertificateBuilder:
    """Has every extension that strict verification, the default from Python 3.13, asks for."""
    is_ca = subject == issuer
    start = datetime.datetime.now(datetime.UTC) - datetime.timedelta(days=1)
    usage = x509.KeyUsage(
        digital_signature=True,
        key_cert_sign=is_ca,
        crl_sign=is_ca,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
    return (
        x509.CertificateBuilder(
            issuer, subject, key.public_key(), x509.random_serial_number(), start, start + _LIFETIME
        )
        .add_extension(x509.BasicConstraints(ca=is_ca, path_length=None), critical=True)
        .add_extension(usage, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer_key.public_key()), critical=False)
    )
