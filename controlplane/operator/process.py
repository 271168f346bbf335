"""One operator process: it stands by, leads while it holds the Lease, and says how it is."""

import logging
import secrets
import socket
import threading
import time

from controlplane.clients.kubernetes import ClusterError, KubeClient
from controlplane.domain.errors import Unavailable
from controlplane.domain.kinds import KINDS
from controlplane.domain.spec.document import SERVICE_KIND
from controlplane.operator.controller import Controller
from controlplane.operator.election import ROUND_SECONDS, Election
from controlplane.operator.settings import Settings

logger = logging.getLogger(__name__)

_DRAIN_SECONDS = 5
# Several times what the calls of one round take when each of them times out.
_STUCK_SECONDS = 300
_GRANT = "`modelward operator --print-rbac`, with the same options, prints the rights that it needs."


class Operator:
    def __init__(self, client: KubeClient, settings: Settings) -> None:
        self._client, self._settings = client, settings
        self._identity = f"{socket.gethostname()}_{secrets.token_hex(4)}"
        self._election = Election(client, settings.lease_namespace, settings.lease_name, self._identity)
        self._controller: Controller | None = None
        self._trouble: str | None = "It is starting."
        self._last_round = time.monotonic()

    def why_dead(self) -> str | None:
        """A cluster that does not answer is no reason: a restart would not help."""
        return "Its main loop is stuck." if time.monotonic() - self._last_round > _STUCK_SECONDS else None

    def why_unready(self) -> str | None:
        """A standby is ready, or a rolling update of the operator could never go on."""
        return self._trouble

    def run(self, stopping: threading.Event) -> None:
        """Raises Unavailable for what only an admin can mend."""
        self._check_set_up()
        watched = ",".join(namespace or "all" for namespace in self._settings.namespaces)
        logger.info("The operator has started. identity=%s namespaces=%s", self._identity, watched)
        try:
            while not stopping.is_set():
                self._round()
                stopping.wait(ROUND_SECONDS)
        finally:
            # A write that is still under way must not meet the next leader's, so then the Lease is left to run out.
            if self._controller and self._controller.stop(_DRAIN_SECONDS):
                self._election.resign()
        logger.info("The operator has stopped.")

    def _check_set_up(self) -> None:
        kind, settings = KINDS[SERVICE_KIND], self._settings
        if not self._client.serves(kind.api_version, kind.plural):
            raise Unavailable(f"The cluster has no {kind.name} CRD. Run `modelward crd | kubectl apply -f -` first.")
        for namespace in settings.namespaces:
            if not self._client.may("watch", kind.group, kind.plural, namespace):
                where = f"the namespace {namespace}" if namespace else "all namespaces; name some with --namespace"
                raise Unavailable(f"The operator may not watch {kind.plural} in {where}. {_GRANT}")
        try:
            self._election.contend()
        except ClusterError as error:
            remedy = _GRANT if error.http_status == 403 else "Check --lease-namespace."
            lease = f"{settings.lease_namespace}/{settings.lease_name}"
            raise Unavailable(f"The Lease {lease} cannot be used: {error.detail}. {remedy}") from None

    def _round(self) -> None:
        try:
            self._election.contend()
            self._trouble = None
        except ClusterError as error:
            if error.detail != self._trouble:
                logger.warning("The Lease cannot be reached. cause=%s", error.detail)
            self._trouble = error.detail
        self._last_round = time.monotonic()
        if self._controller and self._controller.is_blind:
            raise Unavailable(f"The operator has lost its right to watch resources. {_GRANT}")
        if self._controller and not self._election.is_leader():
            logger.warning("This operator no longer leads, and stands by.")
            self._controller.stop(0)
            self._controller = None
        elif not self._controller and self._election.is_leader():
            logger.info("This operator leads.")
            self._controller = Controller(self._client, self._settings, self._election.is_leader)
            self._controller.start()
