"""Keeping the capacity figures up to date."""

from django.utils import timezone

from apps.metrics import metering, surveys
from controlplane.celery import app, enqueue


def sweep() -> None:
    """Called every few seconds by every worker. It never waits for Prometheus."""
    now = timezone.now()
    metering.count_gpu_time(now)
    for cluster_id in surveys.claim_due_surveys(now):
        enqueue(survey_cluster, cluster_id)


@app.task(name="metrics.survey_cluster")
def survey_cluster(cluster_id: int) -> None:
    surveys.survey_cluster(cluster_id)
