"""Reads from a running server's own settings whether its metrics are on, and where."""

import posixpath
import re
from collections.abc import Callable

from controlplane.domain.convert.properties import parse_properties
from controlplane.domain.invocation import Invocation
from controlplane.domain.json_types import JsonObject
from controlplane.domain.render.imported import TORCHSERVE_HOME, torchserve_config_path

FileReader = Callable[[str], str | None]


def monitoring_of(invocation: Invocation, read: FileReader) -> JsonObject:
    """Off, but with the place where the server's own file puts its metrics."""
    settings: JsonObject = {"enabled": False}
    if invocation.runtime.name == "tensorflow-serving":
        text = read(invocation.value("monitoring_config_file") or "") or ""
        if found := re.search(r"""^[^#\n]*\bpath\s*:\s*["'](/[\w.~/:@+-]*)["']""", text, re.MULTILINE | re.ASCII):
            settings |= {"path": found[1]} if found[1] != invocation.runtime.metrics_path else {}
    elif invocation.runtime.name == "torchserve":
        port = (_torchserve_settings(invocation, read) or {}).get("metrics_address", "").rpartition(":")[2]
        if re.fullmatch(r"[1-9][0-9]{0,3}|[1-5][0-9]{4}", port) and int(port) != invocation.usual_port("metrics"):
            settings["port"] = int(port)
    return settings


def exports_metrics(invocation: Invocation, read: FileReader, *, is_scraped: bool) -> bool:
    """Only for TorchServe, whose command does not show it. Where its file is not given, being scraped is the sign."""
    if invocation.runtime.name != "torchserve":
        return False
    if (settings := _torchserve_settings(invocation, read)) is None:
        return is_scraped
    return (
        settings.get("metrics_mode", "").lower() == "prometheus"
        and settings.get("enable_metrics_api", "true").lower() == "true"
        and "0.0.0.0" in settings.get("metrics_address", "")
    )


def _torchserve_settings(invocation: Invocation, read: FileReader) -> dict[str, str] | None:
    if (text := read(posixpath.join(TORCHSERVE_HOME, torchserve_config_path(invocation)))) is None:
        return None
    settings = {key: value for _, key, value in parse_properties(text)}
    if settings.get("enable_envvars_config", "").lower() == "true":
        settings |= {name[3:].lower(): text for name, text in invocation.env.items() if name.startswith("TS_") and text}
    return settings
