"""A stored diff, laid out for people. Every changed line of it is in a hunk or in a fold: none is dropped."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

from controlplane.domain.diffs.locating import locate
from controlplane.domain.diffs.matching import Effort
from controlplane.domain.diffs.noise import mark_noise, without_hash
from controlplane.domain.diffs.parsing import ADDED, REMOVED, SAME, File, Line, fill_in, parse
from controlplane.domain.diffs.words import mark_words
from controlplane.domain.diffs.writing import CONTEXT
from controlplane.domain.documents import dump_yaml
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import title_of
from controlplane.domain.paths import format_path

# A fold takes a line itself.
_LEAST_FOLDED = 3


@dataclass(frozen=True)
class Hunk:
    lines: list[Line]
    # The path that holds all its changes. Empty at the top, or where it is not known.
    where: str


@dataclass(frozen=True)
class Fold:
    """It has no lines where the whole text was not at hand."""

    lines: list[Line]
    unchanged: int
    has_noise: bool = False


@dataclass(frozen=True)
class FileDiff:
    title: str
    # "new", "removed", "replaces TITLE", or nothing for an edit.
    note: str
    # Without the noise.
    added: int
    removed: int
    parts: list[Hunk | Fold]


def read_diff(unified: str, after: str | Sequence[JsonObject] | None = None) -> list[FileDiff]:
    """`after` is the document or the objects that the diff leads to. With it, folds open and hunks have places."""
    files, effort = parse(unified), Effort()
    bodies = {} if isinstance(after, str) else {title_of(body): body for body in after or ()}
    for file in files:
        body = bodies.get(file.new_name)
        is_whole = not (file.old_name and file.new_name)
        if is_whole or fill_in(file, after if isinstance(after, str) else dump_yaml(body) if body else ""):
            locate(file.lines)
        mark_words(file.lines, effort)
    if not isinstance(after, str):
        mark_noise(files)
    return [_lay_out(file) for file in files]


def _lay_out(file: File) -> FileDiff:
    old, new = without_hash(file.old_name), without_hash(file.new_name)
    signs = [line.sign for line in file.lines if not line.is_noise]
    if not old or not new or (SAME not in signs and len(set(signs)) == 1):
        note = "new" if ADDED in signs else "removed"
    else:
        note = "" if old == new else f"replaces {old}"
    parts = list(_parts(file.lines, with_places=note not in ("new", "removed")))
    return FileDiff(new or old, note, signs.count(ADDED), signs.count(REMOVED), parts)


def _parts(lines: list[Line], *, with_places: bool) -> Iterator[Hunk | Fold]:
    for missing, stretch in _stretches(lines):
        if missing:
            yield Fold([], missing)
        for is_shown, pairs in groupby(zip(stretch, _shown(stretch), strict=True), lambda pair: pair[1]):
            run = [line for line, _ in pairs]
            if is_shown:
                yield Hunk(run, _where(run) if with_places else "")
            else:
                yield Fold(run, sum(line.sign == SAME for line in run), any(line.is_noise for line in run))


def _stretches(lines: list[Line]) -> list[tuple[int, list[Line]]]:
    """The unbroken runs of lines, each with the number that are missing before it."""
    stretches: list[tuple[int, list[Line]]] = []
    expected = 1
    for line in lines:
        if not stretches or line.new != expected:
            stretches.append((line.new - expected, []))
        stretches[-1][1].append(line)
        expected = line.new + (line.sign != REMOVED)
    return stretches


def _shown(lines: list[Line]) -> list[bool]:
    """The changes, and the unchanged lines around them up to the nearest noise."""
    shown = [line.sign != SAME and not line.is_noise for line in lines]
    for index in [index for index, is_change in enumerate(shown) if is_change]:
        for step in (-1, 1):
            near = range(index + step, index + step * (CONTEXT + 1), step)
            for each in takewhile(lambda at: 0 <= at < len(lines) and lines[at].sign == SAME, near):
                shown[each] = True
    for is_shown, indices in groupby(range(len(lines)), list(shown).__getitem__):
        run = list(indices)
        if not is_shown and len(run) < _LEAST_FOLDED and not any(lines[each].is_noise for each in run):
            shown[run[0] : run[-1] + 1] = [True] * len(run)
    return shown


def _where(lines: list[Line]) -> str:
    holders = {line.holder for line in lines if line.holder is not None}
    shared = takewhile(lambda steps: len(set(steps)) == 1, zip(*holders, strict=False))
    return format_path(tuple(steps[0] for steps in shared))
