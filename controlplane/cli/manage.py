"""`modelward manage`: Django's management commands, for an installed package, which has no manage.py."""

import argparse
import os


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("command", help="such as recover_admin or rotate_keys; `help` lists them")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="the command's own")


def run(arguments: argparse.Namespace) -> int:
    from django.core.management import execute_from_command_line

    os.environ["DJANGO_SETTINGS_MODULE"] = "controlplane.settings"
    execute_from_command_line(["modelward manage", arguments.command, *arguments.arguments])
    return 0
