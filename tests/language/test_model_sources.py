"""How each kind of modelUri reaches the server, with credentials only ever by reference."""

import pytest

from tests.language.writing import env, pod, rendered, server, spec_for, warned


def with_secret(runtime, uri):
    return rendered(spec_for(runtime, modelUri=uri, modelSecret="keys"))


def fetcher(result):
    (container,) = pod(result)["spec"]["initContainers"]
    assert container["volumeMounts"][0] == server(result)["volumeMounts"][0]
    return container


@pytest.mark.parametrize(
    ("uri", "sub_path", "path"),
    [
        ("pvc://store", None, "/mnt/models"),
        ("pvc://store/a/b/", "a/b", "/mnt/models"),
        ("pvc://store/a/model.joblib", "a", "/mnt/models/model.joblib"),
    ],
)
def test_a_claim_is_mounted_read_only_at_the_models_folder(uri, sub_path, path):
    result = rendered(spec_for("mlserver", modelUri=uri))
    assert pod(result)["spec"]["volumes"][0]["persistentVolumeClaim"] == {"claimName": "store", "readOnly": True}
    assert server(result)["volumeMounts"][0].get("subPath") == sub_path
    assert env(server(result))["MLSERVER_MODEL_URI"] == path


@pytest.mark.parametrize("uri", ["s3://bucket/a", "hf://org/model", "https://example.com/a.tar.gz"])
def test_a_download_gets_the_secret_and_the_server_does_not(uri):
    result = with_secret("triton", uri)
    assert (fetcher(result)["args"], fetcher(result)["envFrom"]) == (
        [uri, "/mnt/models"],
        [{"secretRef": {"name": "keys"}}],
    )
    assert "keys" not in str(server(result))


def test_googles_key_is_mounted_as_a_file():
    result = with_secret("triton", "gs://bucket/a")
    folder = fetcher(result)["volumeMounts"][1]["mountPath"]
    assert env(fetcher(result)) == {"GOOGLE_APPLICATION_CREDENTIALS": f"{folder}/credentials.json"}
    assert pod(result)["spec"]["volumes"][1]["secret"] == {"secretName": "keys"}


def test_a_model_image_is_pulled_with_the_secret():
    result = with_secret("triton", "oci://example.com/model:1")
    assert (fetcher(result)["image"], pod(result)["spec"]["imagePullSecrets"]) == (
        "example.com/model:1",
        [{"name": "keys"}],
    )


def test_a_downloaded_file_keeps_its_name():
    assert server(with_secret("llama.cpp", "https://example.com/a/b.gguf?x=1"))["args"][:2] == [
        "--model",
        "/mnt/models/b.gguf",
    ]


def test_a_path_in_the_image_needs_no_volume():
    result = rendered(spec_for("mlserver", modelUri="file:///opt/model"))
    assert ("volumes" in pod(result)["spec"], server(result)["args"]) == (False, ["/opt/model"])


@pytest.mark.parametrize(
    ("runtime", "args"),
    [
        ("vllm", ["org/model", "--revision=v2"]),
        ("sglang", ["--model-path=org/model", "--revision=v2"]),
        ("tgi", ["--model-id=org/model", "--revision=v2"]),
        ("llama.cpp", ["--hf-repo", "org/model:v2"]),
    ],
)
def test_an_llm_server_downloads_from_the_hub_by_itself(runtime, args):
    result = with_secret(runtime, "hf://org/model:v2")
    assert (server(result)["args"][:2], "initContainers" in pod(result)["spec"]) == (args, False)
    assert env(server(result))["HF_TOKEN"] == {"secretKeyRef": {"name": "keys", "key": "HF_TOKEN"}}


def test_an_llm_with_no_model_is_told_what_it_would_download():
    assert warned(rendered({"runtime": "vllm"}), "downloads demo from Hugging Face")
    assert not warned(rendered(spec_for("vllm")), "Hugging Face")
