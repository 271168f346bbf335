"""The documents that `-f` names: files, folders and standard input."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NoReturn

from controlplane.cli.input_files import read_file
from controlplane.cli.remote.terminal import say
from controlplane.domain.documents.bundle import Bundle
from controlplane.domain.errors import InvalidInput, Problem

_SUFFIXES = (".yaml", ".yml", ".json")


def bundle_of(names: Sequence[str]) -> Bundle:
    """A name that yields nothing is an error, since pruning would take it for a wish to delete."""
    bundle = Bundle()
    counts: dict[Path, int] = {}
    problems: list[Problem] = []
    for name in names:
        is_folder = name != "-" and Path(name).is_dir()
        files, known = list(_files_in(name)) if is_folder else [name], len(problems)
        for file in files:
            if (path := Path(os.path.realpath(file))) in counts:
                continue
            try:
                counts[path] = bundle.add(_label(file), read_file(file))
            except InvalidInput as error:
                problems += [_placed(file, each) for each in error.problems]
                if error.code == "too_large":
                    raise InvalidInput.of(problems) from None
            if is_folder and counts.get(path) == 0:
                say(f"warning: {file} holds no document")
        if len(problems) == known and not any(counts.get(Path(os.path.realpath(file))) for file in files):
            where = f" in any file that ends in {', '.join(_SUFFIXES)}" if is_folder else ""
            problems.append(_placed(name, Problem(f"there is no document{where}")))
    if problems:
        raise InvalidInput.of(problems)
    return bundle


def _files_in(folder: str) -> Iterator[str]:
    """At any depth and through links, without hidden names."""
    seen: set[str] = set()
    for parent, folders, files in os.walk(folder, onerror=_refuse_unreadable, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in sorted(files) if not name.startswith(".")):
            # A link that leads nowhere may stand for a folder of documents, so reading it must fail.
            if path.name.lower().endswith(_SUFFIXES) or not path.exists():
                yield str(path)


def _refuse_unreadable(error: OSError) -> NoReturn:
    raise InvalidInput(f"{error.filename}: cannot be read: {error.strerror}")


def _label(file: str) -> str:
    return "<stdin>" if file == "-" else file


def _placed(file: str, problem: Problem) -> Problem:
    return Problem(problem.message, f"{_label(file)}:{problem.line}" if problem.line else _label(file))
