"""`modelward serve`: the embedded product, for your own clusters."""

import argparse
import os
from pathlib import Path

from controlplane.cli import embedded
from controlplane.locations import default_data_dir


def add_arguments(parser: argparse.ArgumentParser) -> None:
    embedded.add_arguments(parser, Path(os.environ.get("MODELWARD_DATA_DIR") or default_data_dir()))
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")


def run(arguments: argparse.Namespace) -> int:
    with embedded.claim(arguments.data_dir, arguments.port, arguments.host) as product:
        product.set_up()
        from apps.accounts.actions import ensure_first_admin

        if password := ensure_first_admin():
            print(f"Log in as admin with the password {password}\nIt is shown only this once.", flush=True)
        with product.running():
            print(f"Modelward is at {product.url}", flush=True)
            embedded.wait_for_signal()
    return 0
