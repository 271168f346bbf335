"""What an OpenID Connect provider says about a person."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from controlplane.domain.errors import Forbidden


@dataclass(frozen=True)
class Claims:
    issuer: str
    subject: str
    suggested_name: str
    email: str
    groups: frozenset[str]


def read_claims(id_token: Mapping[str, Any], userinfo: Mapping[str, Any], groups_claim: str) -> Claims:
    """`id_token` has had its issuer, audience and expiry verified. `userinfo` only adds to it."""
    subject = _text(id_token.get("sub"))
    if not subject or userinfo.get("sub", subject) != subject:
        raise Forbidden("The identity provider sent no valid ID token. Tell a site admin.")
    claims = {**userinfo, **id_token}
    email = _text(claims.get("email"))
    trusted = claims.get("email_verified") not in (False, "false") and re.fullmatch(r"[\w.+'-]+@[\w.-]+", email)
    return Claims(
        issuer=id_token["iss"],
        subject=subject,
        suggested_name=_text(claims.get("preferred_username")) or email.partition("@")[0],
        email=email if trusted and len(email) <= 254 else "",
        groups=_groups(claims, groups_claim),
    )


def _groups(claims: Mapping[str, Any], name: str) -> frozenset[str]:
    """`name` is a claim's whole name, which may hold dots, or else a dotted path such as realm_access.roles."""
    found: Any = claims
    for key in [name] if name in claims else name.split("."):
        found = found.get(key) if isinstance(found, Mapping) else None
    return frozenset(filter(None, map(_text, found if isinstance(found, list) else [found])))


def _text(value: object) -> str:
    return value if isinstance(value, str) and value.isprintable() and len(value) <= 255 else ""
