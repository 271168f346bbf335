"""Which server to call and as whom, and the one place where a client command's errors become its exit code."""

import argparse
import functools
import os
import re
import ssl
import sys
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from controlplane.cli.remote import exit_codes
from controlplane.cli.remote.terminal import say
from controlplane.clients.modelward import Api
from controlplane.domain.errors import InvalidInput, ModelwardError

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_BROKEN_PIPE = 141


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("server", "The token is read from MODELWARD_TOKEN, or from --token-file.")
    group.add_argument("--url", help="where Modelward is (default: MODELWARD_URL)")
    group.add_argument("--token-file", metavar="FILE", help="a file that holds the token")
    group.add_argument(
        "--ca-file", metavar="FILE", help="the authorities to trust, as PEM (default: MODELWARD_CA_FILE)"
    )
    # Known only so that it can be refused without being repeated.
    group.add_argument("--token", help=argparse.SUPPRESS)


def add_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", choices=("table", "json"), default="table", help="json is the API's answer")


def connected(command: Callable[[Api, argparse.Namespace], int]) -> Callable[[argparse.Namespace], int]:
    @functools.wraps(command)
    def run(arguments: argparse.Namespace) -> int:
        try:
            return command(_connect(arguments), arguments)
        except ModelwardError as error:
            for line in error.problems or [error.detail]:
                say(f"modelward: {line}")
            return exit_codes.for_error(error)
        except BrokenPipeError:
            # As after `| head`. Python would otherwise complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return _BROKEN_PIPE

    return run


def _connect(arguments: argparse.Namespace) -> Api:
    url = _url(arguments.url or os.environ.get("MODELWARD_URL", ""))
    api = Api(url, _token(arguments), _ca_file(arguments.ca_file or os.environ.get("MODELWARD_CA_FILE")))
    if url.startswith("http:") and urlsplit(url).hostname not in _LOOPBACK:
        say(f"warning: {url} is not https, so the token travels unencrypted.")
    return api


def _url(text: str) -> str:
    """A bad value is not repeated, since it may be the token."""
    found = re.fullmatch(r"(https?://(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?)(?:/api/v1)?/?", text.strip().lower())
    if not found:
        raise InvalidInput("Set MODELWARD_URL or --url to an address like https://modelward.example.com, with no path.")
    return found[1]


def _token(arguments: argparse.Namespace) -> str:
    if arguments.token:
        raise InvalidInput("Others can read a command's arguments. Put the token in MODELWARD_TOKEN or --token-file.")
    token, source = os.environ.get("MODELWARD_TOKEN", ""), "MODELWARD_TOKEN"
    if arguments.token_file:
        source = "The --token-file"
        try:
            with Path(arguments.token_file).open(encoding="utf-8-sig", errors="replace") as file:
                token = file.read(4096)
        except OSError as error:
            raise InvalidInput(f"{source} cannot be read: {error.strerror}.") from None
    if not re.fullmatch(r"[!-~]+", token.strip()):
        raise InvalidInput(f"{source} must hold one token and nothing else. Make one under Account and tokens.")
    return token.strip()


def _ca_file(path: str | None) -> str | None:
    if path:
        try:
            ssl.create_default_context(cafile=path)
        except OSError:
            raise InvalidInput(f"{path} cannot be read as PEM certificates. Check --ca-file.") from None
    return path
