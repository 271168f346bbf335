"""The settings of a pod policy."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

_Patterns = Annotated[
    list[Annotated[str, StringConstraints(pattern=r"^[!-~]+$", max_length=253)]], Field(max_length=200)
]


class PodPolicy(BaseModel):
    """What the pods of one namespace may use. Lists hold names or glob patterns."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    gpu_quota: int | None = Field(
        default=None, ge=0, le=1_000_000, title="GPU quota", description="For all services together. Empty: no limit."
    )
    service_accounts: _Patterns = Field(
        default=["default"], title="Service accounts", description="A pod that names none runs as default."
    )
    secrets: _Patterns = Field(
        default=["*"], title="Secrets", description="In variables, volumes, image pulls, TLS and scraping."
    )
    claims: _Patterns = Field(default=["*"], title="Volume claims", description="Names of PersistentVolumeClaims.")
    registries: _Patterns = Field(
        default=["*"], title="Image registries", description="Such as ghcr.io, docker.io/vllm or *.example.com."
    )
    capabilities: _Patterns = Field(default=[], title="Added capabilities", description="Such as IPC_LOCK, for RDMA.")
    host_paths: _Patterns = Field(default=[], title="Host paths", description="Such as /mnt/models/*.")
    volume_types: _Patterns = Field(
        default=[], title="Other volume types", description="Types that the node itself mounts, such as nfs."
    )
    serving_runtimes: _Patterns = Field(
        default=["*"],
        title="Serving runtimes",
        description="KServe's, trusted with what they add to pods. Beside a quota or a narrowed list, * is not enough.",
    )
    allow_host_access: bool = Field(
        default=False,
        title="Allow host access",
        description="The node's network, processes, IPC and ports; nodeName; a chosen volume; external IPs.",
    )
    allow_privileged: bool = Field(
        default=False,
        title="Allow privileged pods",
        description="Privileges, unconfined profiles, system priority and relabelling. This gives the team the node.",
    )
