"""Which words of an edited line changed."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from controlplane.domain.diffs.matching import Effort, Matcher
from controlplane.domain.diffs.parsing import ADDED, REMOVED, SAME, Line

# A version or an address is one word.
_WORD = re.compile(r"\w[\w.]*|\s+|.", re.S)
_KEY = re.compile(r"[^:=]*")


def mark_words(lines: Sequence[Line], effort: Effort) -> None:
    for is_same, run in groupby(lines, lambda line: line.sign == SAME):
        if not is_same:
            for old, new in _edited(list(run), effort):
                _mark(old, new, effort)


def _edited(run: list[Line], effort: Effort) -> Iterator[tuple[Line, Line]]:
    """Lines pair up by their key or flag, and failing that by position, where as many come as go."""
    removed, added = ([line for line in run if line.sign == sign] for sign in (REMOVED, ADDED))
    if removed and added:
        old_keys, new_keys = ([_KEY.findall(line.text)[0] for line in side] for side in (removed, added))
        for _, old_from, old_to, new_from, new_to in Matcher(old_keys, new_keys, effort).get_opcodes():
            if old_to - old_from == new_to - new_from:
                yield from zip(removed[old_from:old_to], added[new_from:new_to], strict=True)


def _mark(old: Line, new: Line, effort: Effort) -> None:
    effort.left -= len(old.text) + len(new.text)
    if effort.left <= 0:
        return
    before, after = _WORD.findall(old.text), _WORD.findall(new.text)
    old_pieces, new_pieces = [""], [""]
    for kind, old_from, old_to, new_from, new_to in Matcher(before, after, effort).get_opcodes():
        was, now = "".join(before[old_from:old_to]), "".join(after[new_from:new_to])
        # A lone space or hyphen between two changed words belongs to the change.
        is_changed = kind != "equal" or (len(was) == 1 and not was.isalnum() and 0 < old_from < len(before) - 1)
        if is_changed == (len(old_pieces) % 2 == 1):
            old_pieces.append("")
            new_pieces.append("")
        old_pieces[-1] += was
        new_pieces[-1] += now
    # Lines that share no word are different lines, and marking all of both says nothing.
    if any(character.isalnum() for piece in old_pieces[::2] for character in piece) or before[1:] == after[1:]:
        old.pieces, new.pieces = tuple(old_pieces), tuple(new_pieces)
