"""The secrets of tokens and one-time links: shown once, and stored only as a hash."""

import hashlib
import secrets


def new_secret() -> str:
    """256 random bits. The prefix lets redaction and secret scanners know it."""
    return f"mw_{secrets.token_urlsafe(32)}"


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
