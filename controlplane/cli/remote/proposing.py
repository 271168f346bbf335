"""Sending files as a proposal, which `apply` and `diff` share."""

import argparse
import re
from collections.abc import Callable

from controlplane.cli.remote.files import bundle_of
from controlplane.cli.remote.showing import item_name
from controlplane.cli.remote.terminal import say
from controlplane.clients.modelward import Api
from controlplane.domain.documents.bundle import Bundle
from controlplane.domain.errors import InvalidInput, Problem
from controlplane.domain.json_types import JsonObject

_OPTIONS = ("namespace", "upgrade", "force", "set", "prune", "max_deletions")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-f", "--file", action="extend", nargs="+", required=True, help="files, folders, or - for standard input")
    add("-c", "--cluster", action="append", default=[], help="repeat it, or separate names by commas")
    add("-n", "--namespace", help="for documents that name none")
    add("--upgrade", action="store_true", help="move to the present presets and runtime defaults")
    add("--force", action="store_true", help="even if a rollback or an adopted hotfix replaced this content")
    add("--set", metavar="NAME", help="the named set that these services are")
    add("--prune", action="store_true", help="delete the set's services that the documents no longer name")
    add("--max-deletions", type=int, metavar="N", help="the most to prune in a cluster (default: half of the set)")


def propose(api: Api, arguments: argparse.Namespace, **more: object) -> JsonObject:
    if arguments.prune and not arguments.set:
        raise InvalidInput("--prune deletes only within a named set. Add --set NAME.")
    bundle = bundle_of(arguments.file)
    fields = {
        "manifest": bundle.manifest,
        "clusters": [name.strip() for names in arguments.cluster for name in names.split(",")],
        **{name: getattr(arguments, name) for name in _OPTIONS},
        **more,
    }
    try:
        change, is_new = api.propose(fields, _progress_sayer())
    except InvalidInput as error:
        if not error.problems:
            raise
        raise InvalidInput.of(_in_users_terms(problem, bundle, fields) for problem in error.problems) from None
    # An older change's lines are those of the files that it was made from.
    _warn(change, bundle if is_new or change["id"] is None else None)
    return change


def _progress_sayer() -> Callable[[JsonObject], None]:
    """At most a line for each fifth of a step, since this often goes to a pipeline's log."""
    said = set()

    def say_progress(progress: JsonObject) -> None:
        step, done, total = progress["step"], progress["done"], progress["total"]
        if (part := (step, total and done * 5 // total)) not in said:
            said.add(part)
            say(f"Planning: {step.replace('_', ' ')}{f', {done} of {total}' if total else ''}")

    return say_progress


def _in_users_terms(problem: Problem, bundle: Bundle, fields: JsonObject) -> Problem:
    """With a flag in place of the request's field, or a file in place of the manifest."""
    if problem.line is None and problem.field in fields.keys() - {"manifest"}:
        flag = "cluster" if problem.field == "clusters" else str(problem.field).replace("_", "-")
        return Problem(problem.message, f"--{flag}")
    return Problem(bundle.describe(problem))


def _warn(change: JsonObject, bundle: Bundle | None) -> None:
    lines = []
    for item in change["items"]:
        for warning in item["warnings"]:
            placed = re.fullmatch(r"line (\d+): (.*)", warning, re.DOTALL)
            place = bundle.place_of(int(placed[1])) if placed and bundle else item_name(item)
            lines.append(f"{place}: warning: {placed[2] if placed else warning}")
    for line in dict.fromkeys(lines):
        say(line)
