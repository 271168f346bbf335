"""The changed lines that only follow from others, or that Modelward writes for its own use.

An approver does not see these at first, so each rule names an exact place and form. Selectors and the labels of pods
decide where traffic goes, and are never noise.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from controlplane.domain.diffs.parsing import ADDED, REMOVED, SAME, File, Line
from controlplane.domain.rendering import ROLE_LABEL, SERVICE_LABEL
from controlplane.domain.targets.imported.building import CONFIG_ANNOTATION
from controlplane.domain.targets.kserve.terms import TEMPLATE_ANNOTATION

_HASHED = re.compile(r"(ConfigMap/.*-config)-[0-9a-f]{10}")
_STAMP = re.compile(rf" *({re.escape(CONFIG_ANNOTATION)}|{re.escape(TEMPLATE_ANNOTATION)}): '?[0-9a-f]{{10}}'?")
_OWN_LABEL = re.compile(rf" *({re.escape(SERVICE_LABEL)}|{re.escape(ROLE_LABEL)}): [a-z0-9-]+")


def without_hash(title: str) -> str:
    return match[1] if (match := _HASHED.fullmatch(title)) else title


def mark_noise(files: Sequence[File]) -> None:
    """`files` are the located objects of one service."""
    # A reference to any other ConfigMap, even one with such a name, is an edit like any other.
    renames = {
        tuple(f"name: {title.partition('/')[2]}" for title in (file.old_name, file.new_name))
        for file in files
        if file.old_name != file.new_name and without_hash(file.old_name) == without_hash(file.new_name)
    }
    for file in files:
        is_config = file.new_name.startswith("ConfigMap/")
        for line in file.lines:
            line.is_noise = line.sign != SAME and not line.in_text and _is_own_mark(line)
        for one, following in pairwise(file.lines):
            if (one.sign, following.sign) == (REMOVED, ADDED) and (one.text.strip(), following.text.strip()) in renames:
                one.is_noise = following.is_noise = one.holder == following.holder and _names_config(one, is_config)
        _mark_bare_heading(file.lines)


def _is_own_mark(line: Line) -> bool:
    if line.holder == ("metadata", "labels"):
        return bool(_OWN_LABEL.fullmatch(line.text))
    return (line.holder or ())[-1:] == ("annotations",) and bool(_STAMP.fullmatch(line.text))


def _names_config(line: Line, is_config: bool) -> bool:
    holder = () if line.in_text else line.holder or ()
    return holder == ("metadata",) if is_config else holder[-3:-2] == ("volumes",) and holder[-1] == "configMap"


def _mark_bare_heading(lines: Sequence[Line]) -> None:
    """`labels:` goes with its entries, where all of them are noise."""
    entries = [line for line in lines if line.holder == ("metadata", "labels")]
    if entries and all(line.is_noise for line in entries):
        for line in lines:
            if line.holder == ("metadata",) and line.text == "  labels:":
                line.is_noise = True
