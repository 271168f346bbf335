"""A scrape job for a Prometheus inside the cluster, which attaches the labels that the charts select by."""

from collections.abc import Mapping

from controlplane.domain.json_types import JsonObject

_POD = "__meta_kubernetes_pod"
_ANNOTATION = f"{_POD}_annotation_prometheus_io"


def scrape_config(series_labels: Mapping[str, str], scrape_interval: int) -> JsonObject:
    address = [f"{_POD}_ip", f"{_ANNOTATION}_port"]
    rules = [
        {"action": "keep", "source_labels": [f"{_ANNOTATION}_scrape"], "regex": "true"},
        {"action": "keep", "source_labels": [f"{_POD}_phase"], "regex": "Running"},
        _set("__metrics_path__", "$1", [f"{_ANNOTATION}_path"], "(.+)"),
        _set("__address__", "$1:$2", address, "([0-9.]+);([0-9]+)"),
        _set("__address__", "[$1]:$2", address, "(.*:.*);([0-9]+)"),
        # All of them, since an imported workload is found by its own labels.
        {"action": "labelmap", "regex": f"{_POD}_label_(.+)"},
        {"source_labels": ["__meta_kubernetes_namespace"], "target_label": "namespace"},
        {"source_labels": [f"{_POD}_name"], "target_label": "pod"},
        *({"target_label": name, "replacement": value.replace("$", "$$")} for name, value in series_labels.items()),
    ]
    job = {
        "job_name": "modelward",
        "scrape_interval": f"{scrape_interval}s",
        "kubernetes_sd_configs": [{"role": "pod"}],
        "relabel_configs": rules,
    }
    return {"scrape_configs": [job]}


def _set(label: str, value: str, sources: list[str], pattern: str) -> JsonObject:
    return {"source_labels": list(sources), "regex": pattern, "replacement": value, "target_label": label}
