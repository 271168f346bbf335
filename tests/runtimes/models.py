"""Tiny real models for the four servers, packed into one archive that fits a ConfigMap."""

import io
import tarfile

from controlplane.sandbox import tools
from controlplane.sandbox.installation import Installation, to_standard_error

_TRITON_CONFIG = """
backend: "python"
input [{name: "x", data_type: TYPE_FP32, dims: [-1]}]
output [{name: "y", data_type: TYPE_FP32, dims: [-1]}]
instance_group [{kind: KIND_CPU}]
"""
_TRITON_MODEL = """
import triton_python_backend_utils as triton


class TritonPythonModel:
    def execute(self, requests):
        inputs = [triton.get_input_tensor_by_name(request, "x").as_numpy() for request in requests]
        return [triton.InferenceResponse([triton.Tensor("y", x * 2)]) for x in inputs]
"""


def model_archive():
    """Holds iris/, tiny-llama/ and torchserve/ from the sandbox, and triton/double."""
    builders = (tools.MLSERVER, tools.LLAMA_CPP, tools.TORCHSERVE)
    installation = Installation(tools.cache_directory(), to_standard_error)
    installation.begin(builders)
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for tool in builders:
            installation.finish(tool)
            for folder in tool.models(installation.cache).iterdir():
                archive.add(folder, folder.name)
        for name, text in (("config.pbtxt", _TRITON_CONFIG), ("1/model.py", _TRITON_MODEL)):
            entry = tarfile.TarInfo(f"triton/double/{name}")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()
