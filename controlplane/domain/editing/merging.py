"""Carrying an edit over to a document that someone else has changed in the meantime."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from controlplane.domain.documents.tree import Location, field_name
from controlplane.domain.editing.splicing import NeedsYaml, Splicer, found_at, tree_of

_COMMENT = re.compile(r"(?:^|\s)#.*")


@dataclass(frozen=True)
class Merged:
    """`overruled` are the other side's fields in which the edit's own value stands."""

    text: str
    overruled: list[str]


def merge_edit(base: str, mine: str, theirs: str) -> Merged:
    """Field by field, with a list as one value. Raises NeedsYaml if one of the texts cannot be read."""
    base_tree, my_tree, their_tree = map(tree_of, (base, mine, theirs))
    my_edits, their_edits = list(_edits(base_tree, my_tree)), list(_edits(base_tree, their_tree))
    clashes = [
        their
        for their in their_edits
        if found_at(my_tree, their) != found_at(their_tree, their) and any(_overlap(own, their) for own in my_edits)
    ]
    # Values move from one text into the other, and comments do not. So the text that has new comments is kept.
    if _COMMENT.findall(mine) == _COMMENT.findall(base):
        text, source, moving = theirs, my_tree, my_edits
    else:
        text, source, moving = mine, their_tree, [each for each in their_edits if each not in clashes]
    try:
        splicer = Splicer(text)
    except NeedsYaml:
        differing = [each for each in their_edits if found_at(my_tree, each) != found_at(their_tree, each)]
        return Merged(mine, list(map(field_name, differing)))
    for location in sorted(moving, key=lambda each: found_at(source, each) is None):
        if (value := found_at(source, location)) is None:
            splicer.remove(location, keep=2 if found_at(source, location[:2]) is not None else 1)
        else:
            splicer.put(location, value)
    return Merged(splicer.text, list(map(field_name, clashes)))


def _edits(old: object, new: object, location: Location = ()) -> Iterator[Location]:
    if old != new and isinstance(old or {}, dict) and isinstance(new or {}, dict) and (old or new) and new != {}:
        for key in {**(old if isinstance(old, dict) else {}), **(new if isinstance(new, dict) else {})}:
            yield from _edits(found_at(old, (key,)), found_at(new, (key,)), (*location, key))
    elif old != new:
        yield location


def _overlap(one: Location, other: Location) -> bool:
    return all(step == rival for step, rival in zip(one, other, strict=False))
