"""Credentials at rest. A row holds ciphertext, which is opened only where the credential is used."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.db import models

from controlplane.domain.errors import Unavailable

if TYPE_CHECKING:
    _TextField = models.TextField[str, str]
else:
    _TextField = models.TextField


class SealedField(_TextField):
    """Holds what `seal` returns. Key rotation finds the ciphertexts by this type."""


def _cipher() -> MultiFernet:
    return MultiFernet([Fernet(key) for key in settings.ENCRYPTION_KEYS])


def seal(secrets: Mapping[str, str]) -> str:
    return _cipher().encrypt(json.dumps(dict(secrets)).encode()).decode() if secrets else ""


def unseal(sealed: str) -> dict[str, str]:
    try:
        return dict(json.loads(_cipher().decrypt(sealed))) if sealed else {}
    except InvalidToken:
        raise Unavailable(
            "A stored credential was encrypted with another key. Add that key to MODELWARD_ENCRYPTION_KEYS, "
            "or enter the credential again.",
            code="wrong_key",
        ) from None
