"""Services that count as applied, with pods whose series a test writes."""

import json
import secrets

from django.utils import timezone

from apps.configs.models import Revision, Service, ServiceStatus
from apps.configs.renderings import render_for
from apps.metrics.sources import set_source
from controlplane.domain.documents import read_documents
from tests.metrics.series import INTERVAL, Target


def document(name, runtime, **spec):
    model = {"modelUri": "pvc://demo-models/iris"}
    needs = {"custom": {"deployment": {"image": "ranker:1", "ports": [{"name": "http", "containerPort": 80}]}}}
    needs["llama.cpp"] = {"modelUri": "pvc://demo-models/tiny/model.gguf"}
    spec = {"runtime": runtime, **needs.get(runtime, model), **spec}
    body = {"apiVersion": "modelward.dev/v1", "kind": "ModelServiceConfig", "metadata": {"name": name}, "spec": spec}
    return read_documents(json.dumps(body))[0]


def applied_service(namespace, author, name, runtime, pods=1, **spec):
    """A second call with the same name adds a revision."""
    rendering, _ = render_for(namespace, document(name, runtime, **spec), None, None)
    rendering.save()
    service, _ = Service.objects.get_or_create(namespace=namespace, name=name, runtime=runtime)
    service.target_revision = service.applied_revision = Revision.objects.create(
        service=service,
        number=service.revisions.count() + 1,
        rendering=rendering,
        author=author,
        applied_at=timezone.now(),
    )
    service.save()
    ServiceStatus.objects.update_or_create(service=service, defaults={"ready_pods": pods, "wanted_pods": pods})
    return service


def latest(panels):
    """The last value of each line of each panel that has data."""
    return {
        panel["id"]: {series["name"]: series["points"][-1][1] for series in panel["series"]}
        for panel in panels.values()
        if panel["state"] == "ok"
    }


def events(panel):
    """The area under a line of rates."""
    points = panel["series"][0]["points"]
    return sum(value or 0 for _, value in points) * (points[1][0] - points[0][0])


class Lab:
    """Both clusters share one Prometheus, as do all tests: a series label of its own keeps each apart."""

    def __init__(self, prometheus, cast, places, api):
        self.prometheus, self._cast, self._places, self._api = prometheus, cast, places, api
        self._run = secrets.token_hex(4)
        for place in (places.staging, places.production):
            self.connect(prometheus.url, place.cluster)

    def connect(self, url, cluster=None, **settings):
        cluster = cluster or self._places.staging.cluster
        settings = {"scrape_interval": INTERVAL, "series_labels": self._labels(cluster), **settings}
        set_source(actor=self._cast.admin, cluster=cluster, url=url, **settings)

    def service(self, runtime="mlserver", name="iris", namespace=None, **options):
        return applied_service(namespace or self._places.staging.models, self._cast.editor, name, runtime, **options)

    def exporter(self, labels=(), **times):
        return Target(self.prometheus, {**self._labels(self._places.staging.cluster), **dict(labels)}, **times)

    def pod(self, service, name="a", role="server", template="t1", up=1, **times):
        labels = {
            **self._labels(service.namespace.cluster),
            "namespace": service.namespace.name,
            "pod": f"{service.name}-{name}",
            "modelward_dev_service": service.name,
            "modelward_dev_role": role,
            "pod_template_hash": template,
        }
        return Target(self.prometheus, labels, **times).curve("up", up if callable(up) else lambda moment: up)

    def metrics(self, service, **query):
        answer = self._api(self._cast.viewer).get(f"services/{service.pk}/metrics/", query)
        assert answer.status_code == 200, answer.content
        return answer.json()

    def panels(self, service, **query):
        return {panel["id"]: panel for panel in self.metrics(service, **query)["panels"]}

    def _labels(self, cluster):
        return {"cluster": f"{cluster.name}-{self._run}"}
