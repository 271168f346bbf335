"""Where each cluster's metrics are, and what is kept of them for capacity planning."""

from django.db import models

from apps.accounts.sealing import SealedField
from apps.clusters.models import Cluster
from apps.configs.models import Revision, Service


class Source(models.Model):
    """The Prometheus of one cluster."""

    class Login(models.TextChoices):
        NONE = "none"
        BEARER = "bearer"
        BASIC = "basic"

    cluster = models.OneToOneField(Cluster, on_delete=models.CASCADE, primary_key=True, related_name="prometheus")
    url = models.CharField(max_length=400)
    login = models.CharField(max_length=10, choices=Login, default=Login.NONE)
    credentials = SealedField(blank=True)
    ca = models.TextField(blank=True)
    headers = models.JSONField(default=dict)
    scrape_interval = models.PositiveSmallIntegerField(default=30)
    series_labels = models.JSONField(default=dict)
    survey_due_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Prometheus of {self.cluster}"


class CapacityPolicy(models.Model):
    """What a GPU costs and when a service counts as idle, in one row."""

    currency = models.CharField(max_length=3, default="USD")
    gpu_hour_price = models.DecimalField(max_digits=12, decimal_places=4, null=True)
    idle_days = models.PositiveSmallIntegerField(default=7)

    def __str__(self) -> str:
        return "capacity settings"


class ClusterPrice(models.Model):
    """The price of a GPU-hour in a cluster where it differs from the usual one."""

    cluster = models.OneToOneField(Cluster, on_delete=models.CASCADE, primary_key=True, related_name="price")
    gpu_hour_price = models.DecimalField(max_digits=12, decimal_places=4)

    def __str__(self) -> str:
        return f"GPU price in {self.cluster}"


class Meter(models.Model):
    """The time up to which GPU use has been counted, in one row."""

    counted_until = models.DateTimeField()

    def __str__(self) -> str:
        return f"counted until {self.counted_until}"


class GpuDay(models.Model):
    """The GPU time that one service used on one day, in UTC."""

    service = models.ForeignKey(Service, on_delete=models.CASCADE, related_name="gpu_days")
    day = models.DateField()
    gpu_seconds = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["service", "day"], name="one_gpu_count_for_a_day")]

    def __str__(self) -> str:
        return f"{self.service} on {self.day}"


class Usage(models.Model):
    """What a service holds now, and its traffic over the idle period. Null is no data, which is not zero."""

    service = models.OneToOneField(Service, on_delete=models.CASCADE, primary_key=True, related_name="usage")
    gpus = models.FloatField(default=0)
    # What `gpus` was worked out from.
    revision = models.ForeignKey(Revision, on_delete=models.CASCADE, null=True, related_name="+")
    pods = models.PositiveIntegerField(default=0)

    requests = models.FloatField(null=True)
    tokens = models.FloatField(null=True)
    idle = models.BooleanField(default=False)
    surveyed_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"usage of {self.service}"
