"""Starting and stopping the demo."""

import argparse
import json
import os
from datetime import UTC, datetime
from pathlib import Path

from controlplane.cli import embedded
from controlplane.domain.errors import ModelwardError
from controlplane.locations import DATABASE_FILE, default_data_dir

# The demo must never seed a real installation that the shell happens to be set up for.
_OUTSIDE_SETTINGS = ("DATABASE_URL", "REDIS_URL", "MODELWARD_URL", "MODELWARD_ALLOWED_NETWORKS")
# Written before the database is, so it also marks a folder as a demo's.
_EXTRAS_FILE = "extras.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    embedded.add_arguments(parser, default_data_dir("demo"))
    parser.add_argument(
        "--with", dest="extras", action="append", default=[], choices=["torchserve"], help="also run this server"
    )


def run(arguments: argparse.Namespace) -> int:
    for name in _OUTSIDE_SETTINGS:
        os.environ.pop(name, None)
    with embedded.claim(arguments.data_dir, arguments.port) as product:
        _refuse_real_data(product.data_dir)
        from controlplane.cli.demo import operators
        from controlplane.sandbox import Sandbox
        from controlplane.sandbox.private_files import write_private

        # Programs wait for this file, so one from an earlier run must not be there.
        summary = product.data_dir / "demo.json"
        summary.unlink(missing_ok=True)
        # An extra stays for later starts, or its server would stop running.
        remembered = product.data_dir / _EXTRAS_FILE
        earlier = json.loads(remembered.read_text()) if remembered.exists() else []
        extras = sorted({"llama.cpp", *earlier, *arguments.extras})
        write_private(remembered, json.dumps(extras))
        with (
            Sandbox(product.data_dir / "sandbox", ["staging", "production"], extras=extras) as sandbox,
            operators.running(sandbox),
        ):
            embedded.say("Starting Modelward")
            product.set_up()
            from controlplane.cli.demo import people, places, story, waiting

            logins = people.set_up(product.data_dir / "logins.json")
            places.set_up(sandbox)
            started = datetime.now(UTC)
            with product.running():
                sandbox.start_traffic("models")
                embedded.say("Waiting for the model servers")
                is_new = story.play(product.data_dir / "story.json", sandbox.clusters["production"].admin)
                waiting.until_servers_are_up(started, is_first_start=is_new)
                clusters = {
                    name: {"kubeconfig": str(cluster.kubeconfig), "prometheus": cluster.prometheus_url}
                    for name, cluster in sandbox.clusters.items()
                }
                write_private(
                    summary, json.dumps({"url": product.url, "users": logins, "clusters": clusters}, indent=2)
                )
                _welcome(product.url, logins, summary, ["mlserver", *extras])
                embedded.wait_for_signal()
                summary.unlink(missing_ok=True)
    return 0


def _refuse_real_data(data_dir: Path) -> None:
    """The demo would reset the admin's password there, and point clusters of its own names at the sandbox."""
    if (data_dir / DATABASE_FILE).exists() and not (data_dir / _EXTRAS_FILE).exists():
        raise ModelwardError(f"{data_dir} holds a database that is not a demo's. Choose another --data-dir.")


def _welcome(url: str, logins: dict[str, dict[str, str]], summary: Path, servers: list[str]) -> None:
    lines = [f"  {name:<9} {login['password']}" for name, login in logins.items()]
    print(f"\nModelward is at {url}\n\nLog in as:", *lines, sep="\n")
    print("\nStart as approver: a change waits for your review. The service iris has live charts.")
    print(f"These servers really run here: {', '.join(servers)}.")
    print("Pods of other runtimes are only marked ready, so they have no charts.")
    print(f"API tokens and kubeconfigs are in {summary}\nPress Ctrl-C to stop.", flush=True)
