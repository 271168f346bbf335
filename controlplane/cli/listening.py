"""Claiming the port that a command serves on."""

import argparse
import errno
import socket

from controlplane.domain.errors import ModelwardError


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ModelwardError(f"Port {port} is already in use. Choose another with --port.") from None
        raise ModelwardError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None


def port_number(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("give a number from 0 to 65535")
    return int(text)
