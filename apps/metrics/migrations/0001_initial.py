import django.db.models.deletion
from django.db import migrations, models

import apps.accounts.sealing


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("clusters", "0001_initial"),
        ("configs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="CapacityPolicy",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("currency", models.CharField(default="USD", max_length=3)),
                ("gpu_hour_price", models.DecimalField(decimal_places=4, max_digits=12, null=True)),
                ("idle_days", models.PositiveSmallIntegerField(default=7)),
            ],
        ),
        migrations.CreateModel(
            name="ClusterPrice",
            fields=[
                (
                    "cluster",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="price",
                        serialize=False,
                        to="clusters.cluster",
                    ),
                ),
                ("gpu_hour_price", models.DecimalField(decimal_places=4, max_digits=12)),
            ],
        ),
        migrations.CreateModel(
            name="Meter",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("counted_until", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                (
                    "cluster",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="prometheus",
                        serialize=False,
                        to="clusters.cluster",
                    ),
                ),
                ("url", models.CharField(max_length=400)),
                (
                    "login",
                    models.CharField(
                        choices=[("none", "None"), ("bearer", "Bearer"), ("basic", "Basic")],
                        default="none",
                        max_length=10,
                    ),
                ),
                ("credentials", apps.accounts.sealing.SealedField(blank=True)),
                ("ca", models.TextField(blank=True)),
                ("headers", models.JSONField(default=dict)),
                ("scrape_interval", models.PositiveSmallIntegerField(default=30)),
                ("series_labels", models.JSONField(default=dict)),
                ("survey_due_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Usage",
            fields=[
                (
                    "service",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="usage",
                        serialize=False,
                        to="configs.service",
                    ),
                ),
                ("gpus", models.FloatField(default=0)),
                ("pods", models.PositiveIntegerField(default=0)),
                ("requests", models.FloatField(null=True)),
                ("tokens", models.FloatField(null=True)),
                ("idle", models.BooleanField(default=False)),
                ("surveyed_at", models.DateTimeField(null=True)),
                (
                    "revision",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="configs.revision"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GpuDay",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField()),
                ("gpu_seconds", models.FloatField()),
                (
                    "service",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="gpu_days", to="configs.service"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("service", "day"), name="one_gpu_count_for_a_day")],
            },
        ),
    ]
