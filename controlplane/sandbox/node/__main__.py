"""Runs a cluster's node: `python -m controlplane.sandbox.node SETTINGS_JSON`."""

import logging
import os
import sys
from threading import Thread

from controlplane.sandbox.admin import Admin
from controlplane.sandbox.credentials import Credentials
from controlplane.sandbox.node.kubelet import Kubelet
from controlplane.sandbox.node.log_endpoint import LogEndpoint
from controlplane.sandbox.node.registration import register_nodes
from controlplane.sandbox.node.settings import NodeSettings
from controlplane.sandbox.node.traffic import send_traffic


def main(settings: NodeSettings) -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    os.chdir(settings.directory)
    credentials = Credentials(settings.credentials)
    admin = Admin(settings.server, credentials.ca, credentials.admin_token)
    kubelet = Kubelet(admin, settings)
    Thread(target=LogEndpoint(kubelet, credentials, settings.port).serve_forever, daemon=True).start()
    Thread(target=send_traffic, args=(kubelet, settings.traffic), daemon=True).start()
    register_nodes(admin, settings.port)
    kubelet.run()


if __name__ == "__main__":
    main(NodeSettings.model_validate_json(sys.argv[1]))
