"""The address, certificates and token of a cluster, as an admin gives them. No message here repeats a value."""

import base64
import json
import re
from dataclasses import dataclass, field

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization

from controlplane.domain.addresses import url_problem
from controlplane.domain.errors import InvalidInput

_MAX_TOKEN = 16_000
_MAX_PEM = 500_000
_PEM = serialization.Encoding.PEM


@dataclass(frozen=True)
class Endpoint:
    """Whom Modelward trusts with the credentials. They are good for this endpoint only."""

    server: str = ""
    ca: str = ""
    tls_server_name: str = ""

    def checked(self) -> "Endpoint":
        server, name = self.server.strip().rstrip("/"), self.tls_server_name.strip()
        if problem := url_problem(server, ["https"]):
            raise InvalidInput.at("server", problem)
        if not re.fullmatch(r"[A-Za-z0-9._~:/\[\]%-]+", server):
            raise InvalidInput.at("server", "Give the API server's URL in ASCII, with no query and no fragment.")
        if not re.fullmatch(r"([A-Za-z0-9_:-]{1,63}(\.[A-Za-z0-9_-]{1,63})*)?", name):
            raise InvalidInput.at("tls_server_name", "Give a host name that the server's certificate holds.")
        return Endpoint(server, _text_of(_certificates(self.ca, "ca")), name)


@dataclass(frozen=True)
class Credentials:
    token: str = field(default="", repr=False)
    client_certificate: str = field(default="", repr=False)
    client_key: str = field(default="", repr=False)

    def checked(self) -> "Credentials":
        token = self.token.strip().removeprefix("Bearer ")
        if len(token) > _MAX_TOKEN or not re.fullmatch(r"[!-~]*", token):
            raise InvalidInput.at("token", "A token is one line with no spaces. Copy it again, whole.")
        chain = _certificates(self.client_certificate, "client_certificate")
        if not chain and self.client_key.strip():
            raise InvalidInput.at("client_certificate", "Give the certificate that belongs to the client key.")
        return Credentials(token, _text_of(chain), _key_of(chain[0], self.client_key) if chain else "")


def account_namespace_of(token: str) -> str | None:
    """The namespace of the service account that a token says it belongs to. The signature is not checked."""
    try:
        subject = json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))["sub"]
        match = re.fullmatch(r"system:serviceaccount:([^:]+):.+", subject)
    except (ValueError, LookupError, TypeError):
        return None
    return match[1] if match else None


def _pem_bytes(text: str) -> bytes:
    """Takes PEM, or PEM in base64 as a kubeconfig or a Secret holds it."""
    if len(text) > _MAX_PEM:
        raise ValueError("too long")
    if "-----BEGIN" in text:
        return "\n".join(line.strip() for line in text.splitlines()).encode()
    return base64.b64decode("".join(text.split()) + "==")


def _certificates(text: str, name: str) -> list[x509.Certificate]:
    try:
        return x509.load_pem_x509_certificates(_pem_bytes(text)) if text.strip() else []
    except (ValueError, x509.InvalidVersion):
        raise InvalidInput.at(name, "This is no certificate. Give it as PEM, or as PEM in base64.") from None


def _text_of(certificates: list[x509.Certificate]) -> str:
    """Written anew, so that a key pasted along with a CA is never stored in clear."""
    return "".join(certificate.public_bytes(_PEM).decode() for certificate in certificates)


def _key_of(certificate: x509.Certificate, text: str) -> str:
    try:
        key = serialization.load_pem_private_key(_pem_bytes(text), password=None)
        belongs = key.public_key() == certificate.public_key()
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise InvalidInput.at("client_key", "Give the certificate's private key as PEM, with no passphrase.") from None
    if not belongs:
        raise InvalidInput.at("client_key", "This key belongs to another certificate. Give the matching pair.")
    return key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode()
