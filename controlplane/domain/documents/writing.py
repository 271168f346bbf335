"""Writes YAML that reads the same in YAML 1.1 and 1.2, and whose key order never depends on where it was stored."""

import re
from typing import Any

import yaml

from controlplane.domain.documents.tree import CURLY_QUOTES
from controlplane.domain.spec.scalars import Unquoted

_FIRST_KEYS = {key: rank for rank, key in enumerate(("apiVersion", "kind", "metadata", "name", "namespace"))}
# What Kubernetes or a YAML 1.2 reader takes for a boolean or a number, though PyYAML does not.
_NOT_TEXT = re.compile(r"[yYnN]|[-+]?(0[oOxXbB][0-9a-fA-F_]+|(\.[0-9_]+|[0-9][0-9_]*(\.[0-9_]*)?)([eE][-+]?[0-9]+)?)")
_TEXT_TAG = "tag:yaml.org,2002:str"


class InOrder(dict[str, object]):
    """A mapping that is written in its own order."""


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def ignore_aliases(self, data: object) -> bool:
        return True


def dump_yaml(value: object) -> str:
    return str(yaml.dump(value, Dumper=_Dumper, allow_unicode=True, width=1_000_000, default_flow_style=False))


def _text(dumper: Any, text: str) -> Any:
    if isinstance(text, Unquoted):
        return dumper.represent_scalar(dumper.resolve(yaml.ScalarNode, text, (True, False)), str(text))
    # Unquoted, the last two would be taken for slips of copying and pasting.
    needs_quotes = _NOT_TEXT.fullmatch(text) or "\xa0" in text or text.startswith(tuple(CURLY_QUOTES))
    style = "|" if "\n" in text else "'" if needs_quotes else None
    return dumper.represent_scalar(_TEXT_TAG, str(text), style=style)


def _mapping(dumper: Any, mapping: dict[str, object]) -> Any:
    pairs = sorted(mapping.items(), key=lambda pair: (_FIRST_KEYS.get(pair[0], len(_FIRST_KEYS)), str(pair[0])))
    return dumper.represent_mapping("tag:yaml.org,2002:map", pairs)


_Dumper.add_representer(str, _text)
_Dumper.add_multi_representer(str, _text)
_Dumper.add_representer(dict, _mapping)
_Dumper.add_multi_representer(dict, _mapping)
_Dumper.add_multi_representer(list, _Dumper.represent_list)
_Dumper.add_representer(InOrder, lambda dumper, mapping: dumper.represent_dict(list(mapping.items())))
