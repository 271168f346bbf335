"""Choosing one leader among the operators that share a Lease."""

import logging
import time
from collections.abc import Callable
from datetime import UTC, datetime

from controlplane.clients.kubernetes import ClusterError, KubeClient
from controlplane.domain.json_types import JsonObject
from controlplane.domain.kinds import KINDS

logger = logging.getLogger(__name__)

ROUND_SECONDS = 2
_LEASE_SECONDS = 15
# A leader that cannot renew stops writing well before another may start.
_TRUST_SECONDS = 10


class Election:
    """No two clocks are compared: a Lease has run out once this process has seen it unchanged for its duration."""

    def __init__(
        self, client: KubeClient, namespace: str, name: str, identity: str, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._client, self._namespace, self._name, self._identity = client, namespace, name, identity
        self._clock = clock
        self._leads_until = self._seen_at = float("-inf")
        self._seen_version = ""

    def is_leader(self) -> bool:
        return self._clock() < self._leads_until

    def contend(self) -> None:
        """Takes or renews the Lease if it may. Raises ClusterError."""
        started = self._clock()
        lease = self._client.get("Lease", self._namespace, self._name)
        if lease and self._is_anothers(lease):
            self._leads_until = float("-inf")
            return
        try:
            if lease:
                self._client.replace(lease | {"spec": self._claim(lease.get("spec", {}))})
            else:
                metadata = {"name": self._name, "namespace": self._namespace}
                body = {"apiVersion": KINDS["Lease"].api_version, "kind": "Lease", "metadata": metadata}
                self._client.create(body | {"spec": self._claim({})})
        except ClusterError as error:
            if error.http_status != 409:
                raise
        else:
            self._leads_until = started + _TRUST_SECONDS

    def resign(self) -> None:
        """Lets a standby take over at once."""
        self._leads_until = float("-inf")
        try:
            lease = self._client.get("Lease", self._namespace, self._name)
            if lease and lease.get("spec", {}).get("holderIdentity") == self._identity:
                self._client.replace(lease | {"spec": lease["spec"] | {"holderIdentity": ""}})
        except ClusterError as error:
            logger.warning("The Lease could not be given up, and will run out. cause=%s", error.detail)

    def _is_anothers(self, lease: JsonObject) -> bool:
        spec, version = lease.get("spec", {}), lease["metadata"]["resourceVersion"]
        if version != self._seen_version:
            self._seen_version, self._seen_at = version, self._clock()
        is_fresh: bool = self._clock() - self._seen_at < spec.get("leaseDurationSeconds", _LEASE_SECONDS)
        return is_fresh and spec.get("holderIdentity", "") not in ("", self._identity)

    def _claim(self, spec: JsonObject) -> JsonObject:
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        claim = {"holderIdentity": self._identity, "leaseDurationSeconds": _LEASE_SECONDS, "renewTime": now}
        if spec.get("holderIdentity") == self._identity:
            return spec | claim
        return spec | claim | {"acquireTime": now, "leaseTransitions": spec.get("leaseTransitions", -1) + 1}
