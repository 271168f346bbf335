"""The names of people, teams, robots and places. None holds a colon, and only a robot's full name holds a slash."""

import re

from controlplane.domain.errors import InvalidInput

USERNAME = r"[a-z0-9][a-z0-9._@+-]{0,63}"
SHORT_NAME = r"[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?"


def check_username(name: str) -> None:
    if not re.fullmatch(USERNAME, name):
        raise InvalidInput.at(
            "username", "Use up to 64 lower-case letters, digits and . _ @ + -, starting with a letter or digit."
        )


def check_short_name(name: str) -> None:
    if not re.fullmatch(SHORT_NAME, name):
        raise InvalidInput.at("name", "Use up to 63 lower-case letters and digits, with hyphens between them.")


def username_from(wish: str) -> str:
    """A valid name close to what an identity provider suggests, with room left for a suffix."""
    return re.sub(r"[^a-z0-9._@+-]+", "-", wish.lower()).strip("._@+-")[:56] or "user"
