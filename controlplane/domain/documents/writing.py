"""Writes YAML that reads the same in YAML 1.1 and 1.2, and whose key order never depends on where it was stored."""

import re
from functools import lru_cache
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


_Dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_RESOLVER: Any = yaml.resolver.Resolver()
_MAPPING_START, _MAPPING_END = yaml.MappingStartEvent(None, None, True, flow_style=False), yaml.MappingEndEvent()
_LIST_START, _LIST_END = yaml.SequenceStartEvent(None, None, True, flow_style=False), yaml.SequenceEndEvent()
_LONGEST_REMEMBERED = 100


def dump_yaml(value: object) -> str:
    """Feeds the emitter directly. `yaml.dump` takes several times as long, and a plan writes every object."""
    events: list[yaml.Event] = [yaml.StreamStartEvent(), yaml.DocumentStartEvent()]
    _add(value, events)
    events += [yaml.DocumentEndEvent(), yaml.StreamEndEvent()]
    return str(yaml.emit(events, Dumper=_Dumper, allow_unicode=True, width=1_000_000))


def _add(value: object, events: list[yaml.Event]) -> None:
    if isinstance(value, str):
        events.append(_short_text(value) if len(value) <= _LONGEST_REMEMBERED else _text(value))
    elif isinstance(value, dict):
        events.append(_MAPPING_START)
        for key in value if isinstance(value, InOrder) else sorted(value, key=_rank):
            _add(key, events)
            _add(value[key], events)
        events.append(_MAPPING_END)
    elif isinstance(value, list | tuple):
        events.append(_LIST_START)
        for member in value:
            _add(member, events)
        events.append(_LIST_END)
    else:
        node: Any = yaml.representer.SafeRepresenter().represent_data(value)
        events.append(yaml.ScalarEvent(None, node.tag, (True, False), node.value))


def _rank(key: str) -> tuple[int, str]:
    return _FIRST_KEYS.get(key, len(_FIRST_KEYS)), str(key)


def _text(text: str) -> yaml.ScalarEvent:
    plain_tag = _RESOLVER.resolve(yaml.ScalarNode, text, (True, False))
    if isinstance(text, Unquoted):
        return yaml.ScalarEvent(None, plain_tag, (True, plain_tag == _TEXT_TAG), str(text))
    # Unquoted, the last two would be taken for slips of copying and pasting.
    needs_quotes = _NOT_TEXT.fullmatch(text) or "\xa0" in text or text.startswith(tuple(CURLY_QUOTES))
    style = "|" if "\n" in text else "'" if needs_quotes else None
    return yaml.ScalarEvent(None, _TEXT_TAG, (plain_tag == _TEXT_TAG, True), str(text), style=style)


# Enough for the words that all objects share. More would keep a large plan's memory from being given back.
_short_text = lru_cache(maxsize=512, typed=True)(_text)
