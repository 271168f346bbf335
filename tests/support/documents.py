"""Short ways to write documents and to send them through the API."""

import yaml


def service(name="resnet", namespace=None, **spec):
    """TF Serving by default: the sandbox marks its pods ready at once, and it has a config file."""
    metadata = {"name": name, **({"namespace": namespace} if namespace else {})}
    spec = {"runtime": "tensorflow-serving", "modelUri": "pvc://demo-models/iris", **spec}
    return _dump("ModelServiceConfig", metadata, spec)


def preset(name="shared", team=None, **spec):
    return _dump("ModelServicePreset", {"name": name, **({"team": team} if team else {})}, spec)


def gpus(count, **role):
    return {"resources": {"limits": {"nvidia.com/gpu": count}}, **role}


def _dump(kind, metadata, spec):
    document = {"apiVersion": "modelward.dev/v1", "kind": kind, "metadata": metadata, "spec": spec}
    return "---\n" + yaml.safe_dump(document, sort_keys=False)


def answer(response, status=200):
    __tracebackhide__ = True
    assert response.status_code == status, response.content.decode()
    return response.json()


def propose(client, manifest, clusters=("production",), status=201, **fields):
    __tracebackhide__ = True
    return answer(client.post("changes/", {"manifest": manifest, "clusters": list(clusters), **fields}), status)


def approve(client, change, status=200):
    __tracebackhide__ = True
    return answer(client.post(f"changes/{change['id']}/approve/", {"digest": change["digest"]}), status)


def reread(client, change):
    return answer(client.get(f"changes/{change['id']}/"))
