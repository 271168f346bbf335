"""Keeping sensitive values out of everything that Modelward stores or shows.

A value counts as sensitive by the name beside it (`HF_TOKEN`, `--api-key`), or by a well-known shape.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from controlplane.domain.plain_text import storable

REDACTED = "[redacted]"
_SHORTEST_ECHO = 4

_SENSITIVE_NAME = re.compile(
    r"(?:^|_)(?:token|passw(?:or)?d|passphrase|secret|credentials?|authorization"
    r"|(?:api|access|secret|private|license|account|encryption|signing)_?keys?|mysql_pwd"
    r"|(?:azure_storage|openai|wandb)_key|(?:db|admin|user|redis|keystore|truststore)_pass)"
    r"(?:_(?:value|base64|\d+))?$|^pgpassword$"
)
# Names that end like a credential's and hold none.
_HARMLESS_NAME = re.compile(
    r"^(?:disable|enable|use|automount)_"
    r"|(?:^|_)(?:bos|eos|pad|unk|sep|cls|mask|stop|first|per|output|anonymous)_(?:token|credential)$"
    r"|^google_application_credentials$|(?:^|_)(?:pull|tls|auth|credentials|model)_secret$"
)
_SHAPES = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*PRIVATE KEY-----)?"
    r"|\b(?:hf_[A-Za-z0-9]{20,}|sk-(?:proj|ant|svcacct|admin|or-v1)-[\w-]{20,}|sk-[A-Za-z0-9]{32,}|glpat-[\w-]{20,}"
    r"|gh[pousr]_[A-Za-z0-9]{20,}|mw_[A-Za-z0-9_-]{40,}"
    r"|AKIA[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})"
    r"|(?:(?<=[?&]sig=)|(?<=-Signature=))[\w%+/=-]{12,}|(?<=<password>)[^<$\[\s]+(?=</)"
    r"|\bmachine \S+\s+login \S+\s+password [^\s$]\S*"
    r"|(?<=[Bb]earer )(?=[\w.~+/=-]{0,40}\d|[\w.~+/=-]{20})[\w.~+/=-]{8,}"
    r"|(?<=://)[^/\s:@]{1,200}:(?!\$[({]|\$[A-Z_]+@)[^/\s@]{1,200}(?=@)"
)
_ASSIGNMENT = re.compile(r"""(?<![\w.-])([\w.-]{1,100})(["']?\s{0,3}[=:]\s{0,3}["']?)(?=[^\s"'&,{\[])""")
_FLAG_THEN_VALUE = re.compile(r"""(?<![\w-])(--[\w-]{1,100})(["']?,? ?["']| )(?=[^\s"'-])""")
# An environment variable as Go or JSON prints it.
_ENV_PAIR = re.compile(r"""[Nn]ame"?: ?"([^"]{1,200})", ?"?[Vv]alue"?: ?"(?=[^"])""")
# Most values are this, which has no room for a name and a value.
_ONE_WORD = re.compile(r"[\w./-]*")
_VALUE = re.compile(r"""[^\s"'&,]+""")
_QUOTED_VALUE = re.compile(r'(?:[^"\\]|\\.)+')
# What stands under a credential's name and is none: a reference to one, its file, a switch or a placeholder.
_NO_SECRET = re.compile(
    r"(?:Bearer )?(?:\$[({].*|\$[A-Z_]+)|Bearer|/[a-z0-9_./-]+|<[^>]*>|\[[^]]*\]"
    r"|(?i:true|false|yes|no|on|off|none|empty|0|1)"
)


def is_sensitive(name: str) -> bool:
    words = re.sub(r"[^a-z0-9]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()).strip("_")
    return bool(_SENSITIVE_NAME.search(words)) and not _HARMLESS_NAME.search(words)


def redact_text(text: str) -> str:
    """The result can also be stored: it has no character that a database refuses."""
    text = _SHAPES.sub(REDACTED, storable(text))
    if _ONE_WORD.fullmatch(text):
        return text
    for before, value in ((_ENV_PAIR, _QUOTED_VALUE), (_ASSIGNMENT, _VALUE), (_FLAG_THEN_VALUE, _VALUE)):
        text = _redact_after(before, value, text)
    return text


def redact(value: Any, name: str = "") -> Any:
    """A copy of a JSON value without its sensitive parts. `name` is what the value is called, if known."""
    if isinstance(value, dict):
        label = value.get("name")
        label = label if isinstance(label, str) else ""
        return {key: redact(inner, label if key == "value" else str(key)) for key, inner in value.items()}
    if isinstance(value, list):
        flags = [each if isinstance(each, str) and re.fullmatch(r"--[\w-]+", each) else "" for each in value]
        names_before = ("" if own else flag for flag, own in zip(["", *flags], flags, strict=False))
        return [redact(inner, flag) for inner, flag in zip(value, names_before, strict=True)]
    if not isinstance(value, str):
        return value
    return REDACTED if is_sensitive(name) and value and not _NO_SECRET.fullmatch(value) else redact_text(value)


def redact_echoes(text: str, source: Any) -> str:
    """Also hides what is sensitive in `source`, which a server or a webhook may repeat with no name beside it."""
    for secret in sorted(set(_hidden_parts(source, redact(source))), key=len, reverse=True):
        if len(secret) >= _SHORTEST_ECHO:
            text = text.replace(secret, REDACTED)
    return redact_text(text)


def _hidden_parts(value: Any, redacted: Any) -> Iterator[str]:
    if value == redacted:
        return
    if isinstance(value, str):
        shown, rest = redacted.split(REDACTED), value
        for before, after in pairwise(shown):
            rest = rest.removeprefix(before)
            secret = rest.partition(after)[0] if after else rest
            yield secret
            rest = rest.removeprefix(secret)
    else:
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from _hidden_parts(value[key], redacted[key])


def _redact_after(before: re.Pattern[str], value: re.Pattern[str], text: str) -> str:
    pieces, position = [], 0
    for match in before.finditer(text):
        secret = value.match(text, match.end())
        if match.start() < position or not secret or not is_sensitive(match[1]):
            continue
        if not _NO_SECRET.fullmatch(secret[0]):
            pieces += [text[position : secret.start()], REDACTED]
            position = secret.end()
    return "".join([*pieces, text[position:]])
