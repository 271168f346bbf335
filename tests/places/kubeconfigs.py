"""Kubeconfigs for the tests to upload."""

import base64

from tests.places.servers import AUTHORITY

TOKEN = "a-token-that-must-never-come-back"
SERVER = "https://cluster.invalid:6443"


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def kubeconfig(*, cluster=(), user=None, server=SERVER, ca=AUTHORITY.certificate, contexts=("main",)):
    endpoint = {"server": server, "certificate-authority-data": encoded(ca), **dict(cluster)}
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": contexts[0],
        "clusters": [{"name": "one", "cluster": endpoint}],
        "users": [{"name": "robot", "user": {"token": TOKEN} if user is None else user}],
        "contexts": [{"name": name, "context": {"cluster": "one", "user": "robot"}} for name in contexts],
    }
