"""The model servers that Modelward knows. Each is one module that says everything about it.

A revision names the version of the defaults that it was rendered with, and must render the same for ever. So a change
to what an existing document renders needs a new version, with the old output kept for the old one.
"""

from controlplane.domain.runtimes import (
    custom,
    llama_cpp,
    mlserver,
    sglang,
    tensorflow_serving,
    tgi,
    torchserve,
    triton,
    vllm,
)
from controlplane.domain.runtimes.base import Runtime

LATEST_DEFAULTS_VERSION = 1

RUNTIMES: dict[str, Runtime] = {
    module.RUNTIME.name: module.RUNTIME
    for module in (tensorflow_serving, torchserve, vllm, triton, mlserver, sglang, tgi, llama_cpp, custom)
}
RUNTIME_ALIASES = {alias: runtime.name for runtime in RUNTIMES.values() for alias in runtime.aliases}
