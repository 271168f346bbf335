import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import apps.accounts.sealing


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Cluster",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.SlugField(max_length=63, unique=True)),
                (
                    "login",
                    models.CharField(
                        choices=[("stored", "Stored"), ("in_cluster", "In Cluster"), ("file", "File")],
                        default="stored",
                        max_length=20,
                    ),
                ),
                ("server", models.CharField(blank=True, max_length=400)),
                ("ca", models.TextField(blank=True)),
                ("tls_server_name", models.CharField(blank=True, max_length=253)),
                (
                    "legacy_certificates",
                    models.BooleanField(
                        default=False,
                        help_text="Accept an old CA that lacks the extensions which Python 3.13 asks for.",
                    ),
                ),
                ("credentials", apps.accounts.sealing.SealedField(blank=True)),
                ("kubeconfig_file", models.CharField(blank=True, max_length=200)),
                ("context", models.CharField(blank=True, max_length=400)),
                (
                    "scrape",
                    models.CharField(
                        choices=[("annotations", "Pod annotations"), ("podmonitor", "PodMonitor")],
                        default="annotations",
                        max_length=20,
                    ),
                ),
                ("monitor_labels", models.JSONField(blank=True, default=dict)),
                (
                    "writes_paused",
                    models.BooleanField(default=False, help_text="Stop all writes to this cluster. Changes wait."),
                ),
                ("reachable", models.BooleanField(default=True)),
                ("last_seen_at", models.DateTimeField(blank=True, null=True)),
                ("problem", models.TextField(blank=True)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Installation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.UUIDField(default=uuid.uuid4)),
            ],
        ),
        migrations.CreateModel(
            name="Environment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.SlugField(max_length=63, unique=True)),
                ("approvals_required", models.PositiveSmallIntegerField(default=1)),
                (
                    "approval_expiry_hours",
                    models.PositiveIntegerField(blank=True, help_text="Empty: they never expire.", null=True),
                ),
                (
                    "second_team_above_gpus",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="Ask the second team only when GPUs grow past this number. Empty: always.",
                        null=True,
                    ),
                ),
                (
                    "emergency_role",
                    models.CharField(
                        blank=True,
                        choices=[("editor", "editor"), ("approver", "approver"), ("owner", "owner")],
                        help_text="The lowest role that may pass quorum and freezes in an emergency. Empty: nobody.",
                        max_length=20,
                    ),
                ),
                (
                    "rollback_without_approval",
                    models.BooleanField(
                        default=False,
                        help_text="Going back to a service's last healthy revision needs no new approval.",
                    ),
                ),
                (
                    "requires_pass",
                    models.BooleanField(
                        default=False,
                        help_text="New content waits until it has passed verification in the environment before.",
                    ),
                ),
                (
                    "verification",
                    models.JSONField(
                        blank=True, help_text="What every release here must show, as a document's section.", null=True
                    ),
                ),
                (
                    "follows",
                    models.ForeignKey(
                        blank=True,
                        help_text="The environment before this one.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="followers",
                        to="clusters.environment",
                    ),
                ),
                (
                    "second_team",
                    models.ForeignKey(
                        blank=True,
                        help_text="One approver of this team must also approve.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="accounts.team",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Freeze",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("reason", models.CharField(max_length=200)),
                ("time_zone", models.CharField(default="UTC", max_length=64)),
                ("starts_at", models.DateTimeField(blank=True, null=True)),
                ("ends_at", models.DateTimeField(blank=True, null=True)),
                ("weekdays", models.JSONField(blank=True, default=list)),
                ("start_time", models.TimeField(blank=True, null=True)),
                ("end_time", models.TimeField(blank=True, null=True)),
                (
                    "created_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "environment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="freezes", to="clusters.environment"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Namespace",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.SlugField(max_length=63)),
                (
                    "default_preset",
                    models.CharField(blank=True, help_text="For new services that name no preset.", max_length=63),
                ),
                ("pod_policy", models.JSONField(blank=True, default=dict)),
                (
                    "cluster",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="namespaces", to="clusters.cluster"
                    ),
                ),
                (
                    "environment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="namespaces",
                        to="clusters.environment",
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="namespaces", to="accounts.team"
                    ),
                ),
            ],
            options={
                "ordering": ["cluster_id", "name"],
                "constraints": [models.UniqueConstraint(fields=("cluster", "name"), name="one_grant_for_a_namespace")],
            },
        ),
    ]
