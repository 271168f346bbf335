"""Model URIs: what each scheme means, and what a pod needs in order to see the model."""

import posixpath
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from controlplane.domain.flags import literal
from controlplane.domain.json_types import JsonObject

MODEL_DIRECTORY = "/mnt/models"
DOWNLOADER_IMAGE = "kserve/storage-initializer:v0.20.0"
_CREDENTIALS_DIRECTORY = "/var/run/model-credentials"
_MODEL_FILE = re.compile(r".*\.(gguf|mar|joblib|pkl|pickle|bst|ubj|json|onnx|pt|cbm)")
_SCHEMES = {
    "pvc": (r"[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?(/.*)?", "pvc://CLAIM/PATH"),
    "hf": (r"\w[\w.-]*(/\w[\w.-]*)?(/[^:]+)?(:\w[\w./-]*)?", "hf://OWNER/MODEL or hf://OWNER/MODEL:REVISION"),
    "s3": (r"[^/\s]+(/.*)?", "s3://BUCKET/PATH"),
    "gs": (r"[^/\s]+(/.*)?", "gs://BUCKET/PATH"),
    "https": (r"[^/\s\[\]]+/\S+", "https://HOST/FILE"),
    "http": (r"[^/\s\[\]]+/\S+", "http://HOST/FILE"),
    "oci": (r"\w[\w.:/@-]*", "oci://REGISTRY/IMAGE:TAG"),
    "file": (r"/.*", "file:///PATH, with three slashes"),
}


@dataclass(frozen=True)
class Model:
    """Where the server finds its model: at a path, or on the Hugging Face hub, from which it downloads by itself."""

    directory: str | None = None
    file: str | None = None
    repository: str | None = None
    revision: str | None = None
    pod: JsonObject = field(default_factory=dict)  # volumes, volumeMounts, env, initContainers, imagePullSecrets

    @property
    def path(self) -> str:
        return posixpath.join(*filter(None, ["/", self.directory, self.file]))


def check_uri(uri: str) -> str:
    scheme, separator, rest = uri.partition("://")
    scheme = scheme.lower()
    if not separator or scheme not in _SCHEMES:
        raise ValueError(f"must start with one of {', '.join(f'{name}://' for name in _SCHEMES)}")
    pattern, shape = _SCHEMES[scheme]
    if scheme != "oci" and "@" in rest.partition("/")[0]:
        raise ValueError("must not hold credentials; put them in a Secret and name it in modelSecret")
    if not re.fullmatch(pattern, rest, re.ASCII) or not rest.isprintable():
        raise ValueError(f"write it as {shape}")
    if ".." in rest.split("/"):
        raise ValueError("must not hold '..'; write the path in full")
    return f"{scheme}://{rest}"


def locate_model(uri: str, secret: str | None, *, reads_hub: bool) -> Model:
    scheme, _, rest = uri.partition("://")
    if scheme == "file":
        return Model(*_split_file(rest))
    if scheme == "pvc":
        claim, _, path = rest.partition("/")
        folder, file = _split_file(path)
        mount = _mount(readOnly=True) | ({"subPath": folder.strip("/")} if folder.strip("/") else {})
        volume = {"name": "modelward-model", "persistentVolumeClaim": {"claimName": claim, "readOnly": True}}
        return Model(MODEL_DIRECTORY, file, pod={"volumes": [volume], "volumeMounts": [mount]})
    if scheme == "hf" and reads_hub:
        name, _, revision = rest.partition(":")
        parts = name.split("/")
        token = [{"name": "HF_TOKEN", "valueFrom": {"secretKeyRef": {"name": secret, "key": "HF_TOKEN"}}}]
        pod = {"env": token} if secret else {}
        return Model(None, "/".join(parts[2:]) or None, "/".join(parts[:2]), revision or None, pod)
    pod = _copy_from_image(rest, secret) if scheme == "oci" else _download(uri, secret)
    pod["volumes"] = [{"name": "modelward-model", "emptyDir": {}}, *pod.get("volumes", [])]
    file = None if scheme in ("oci", "hf") else _split_file(urlsplit(uri).path if "http" in scheme else rest)[1]
    return Model(MODEL_DIRECTORY, file, pod=pod | {"volumeMounts": [_mount()]})


def _split_file(path: str) -> tuple[str, str | None]:
    return posixpath.split(path) if _MODEL_FILE.fullmatch(path) else (path, None)


def _mount(**options: bool) -> JsonObject:
    return {"name": "modelward-model", "mountPath": MODEL_DIRECTORY, **options}


def _copy_from_image(image: str, secret: str | None) -> JsonObject:
    # An image volume would save the copy, but most clusters still have that feature switched off.
    command = ["cp", "-R", "/models/.", MODEL_DIRECTORY]
    container = {"name": "fetch-model", "image": image, "command": command, "volumeMounts": [_mount()]}
    return {"initContainers": [container], "imagePullSecrets": [{"name": secret}] if secret else []}


def _download(uri: str, secret: str | None) -> JsonObject:
    container: JsonObject = {
        "name": "fetch-model",
        "image": DOWNLOADER_IMAGE,
        "args": [literal(uri), MODEL_DIRECTORY],
        "env": [{"name": "HF_HOME", "value": "/tmp/huggingface"}] if uri.startswith("hf://") else [],
        "volumeMounts": [_mount()],
    }
    volumes = []
    if secret and uri.startswith("gs://"):
        # Google's client reads its key from a file only.
        volumes = [{"name": "modelward-credentials", "secret": {"secretName": secret}}]
        container["volumeMounts"] += [{"name": "modelward-credentials", "mountPath": _CREDENTIALS_DIRECTORY}]
        key_file = f"{_CREDENTIALS_DIRECTORY}/credentials.json"
        container["env"] = [{"name": "GOOGLE_APPLICATION_CREDENTIALS", "value": key_file}]
    elif secret:
        container["envFrom"] = [{"secretRef": {"name": secret}}]
    return {"initContainers": [container], "volumes": volumes}
