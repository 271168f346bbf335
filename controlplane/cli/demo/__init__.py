"""`modelward demo`: the embedded product, with local clusters, people and running models."""

from controlplane.cli.demo.command import add_arguments, run

__all__ = ["add_arguments", "run"]
