"""Parses TensorFlow Serving's generated files with its own protobuf messages. docs/runtimes.md says how to get them."""

import pytest

from tests.language.writing import files, rendered, spec_for

REASON = "needs TensorFlow Serving's protobuf messages; see docs/runtimes.md"
ODD_NAME = 'a"b\\c } ünï $(HOME)'


@pytest.fixture(scope="module")
def generated():
    config = {
        "models": [{"name": ODD_NAME, "path": "odd"}, {"name": "b", "versions": [1, 3]}],
        "batching": {
            "max_batch_size": 8,
            "batch_timeout_micros": 0,
            "max_enqueued_batches": 100,
            "num_batch_threads": 4,
            "allowed_batch_sizes": [4, 8],
            "pad_variable_length_inputs": True,
        },
    }
    return files(rendered(spec_for("tensorflow-serving", monitoring={"path": "/metrics"}, runtimeConfig=config)))


def parse(text, module, message):
    messages = pytest.importorskip(f"tensorflow_serving.{module}_pb2", reason=REASON)
    from google.protobuf import text_format

    return text_format.Parse(text, getattr(messages, message)())


def test_the_monitoring_file_switches_prometheus_on(generated):
    config = parse(generated["monitoring.config"], "config.monitoring_config", "MonitoringConfig").prometheus_config
    assert (config.enable, config.path) == (True, "/metrics")


def test_the_models_file_keeps_odd_names_as_text(generated):
    config = parse(generated["model.config"], "config.model_server_config", "ModelServerConfig")
    odd, pinned = config.model_config_list.config
    assert (odd.name, odd.base_path) == (ODD_NAME, "/mnt/models/odd")
    assert (pinned.base_path, list(pinned.model_version_policy.specific.versions)) == ("/mnt/models/b", [1, 3])


def test_the_batching_file_holds_each_setting(generated):
    config = parse(generated["batching.config"], "servables.tensorflow.session_bundle_config", "BatchingParameters")
    assert (config.max_batch_size.value, config.num_batch_threads.value) == (8, 4)
    assert config.HasField("batch_timeout_micros")
    assert (list(config.allowed_batch_sizes), config.pad_variable_length_inputs) == ([4, 8], True)
