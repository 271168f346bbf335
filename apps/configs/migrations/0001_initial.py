import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("clusters", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Service",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(db_index=True, max_length=63)),
                ("runtime", models.CharField(max_length=40)),
                (
                    "set_name",
                    models.CharField(
                        blank=True, db_index=True, help_text="The set it was last applied with.", max_length=63
                    ),
                ),
                (
                    "removal",
                    models.CharField(
                        blank=True,
                        choices=[("delete_objects", "Delete Objects"), ("keep_objects", "Keep Objects")],
                        max_length=20,
                    ),
                ),
                ("generation", models.PositiveIntegerField(default=0)),
                ("applied_generation", models.PositiveIntegerField(default=0)),
                ("deleted_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Preset",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=63)),
                (
                    "team",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="presets",
                        to="accounts.team",
                    ),
                ),
            ],
            options={
                "ordering": ["name", "id"],
            },
        ),
        migrations.CreateModel(
            name="PresetVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("document", models.TextField()),
                ("spec", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "preset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="versions", to="configs.preset"
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
            },
        ),
        migrations.AddField(
            model_name="preset",
            name="current",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="configs.presetversion"
            ),
        ),
        migrations.CreateModel(
            name="Rendering",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("document", models.TextField()),
                (
                    "preset_is_default",
                    models.BooleanField(default=False, help_text="The namespace chose it, not the document."),
                ),
                ("defaults_version", models.PositiveIntegerField()),
                ("place", models.JSONField()),
                ("effective_spec", models.JSONField()),
                ("values", models.JSONField()),
                ("objects_to_apply", models.JSONField()),
                ("workload_facts", models.JSONField()),
                (
                    "gpus",
                    models.PositiveIntegerField(help_text="The most that the objects can ask for, outside a rollout."),
                ),
                (
                    "preset_version",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="configs.presetversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                (
                    "recreates",
                    models.JSONField(
                        default=list, help_text="The objects whose deletion and re-creation was approved."
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("applied_at", models.DateTimeField(null=True)),
                (
                    "template_hashes",
                    models.JSONField(default=list, help_text="The pod-template-hash labels seen on its pods."),
                ),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "rendering",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="configs.rendering"
                    ),
                ),
                (
                    "replaced_by",
                    models.ForeignKey(
                        help_text="The rollback or hotfix that keeps this content from coming back, until somebody forces it.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="configs.revision",
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
            },
        ),
        migrations.CreateModel(
            name="ServiceStatus",
            fields=[
                (
                    "service",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="status",
                        serialize=False,
                        to="configs.service",
                    ),
                ),
                (
                    "sync",
                    models.CharField(
                        choices=[
                            ("in_sync", "In Sync"),
                            ("applying", "Applying"),
                            ("drifted", "Drifted"),
                            ("failed", "Failed"),
                            ("unknown", "Unknown"),
                        ],
                        db_index=True,
                        default="unknown",
                        max_length=20,
                    ),
                ),
                ("sync_reason", models.TextField(blank=True)),
                (
                    "health",
                    models.CharField(
                        choices=[
                            ("healthy", "Healthy"),
                            ("progressing", "Progressing"),
                            ("degraded", "Degraded"),
                            ("stopped", "Stopped"),
                            ("unknown", "Unknown"),
                        ],
                        db_index=True,
                        default="unknown",
                        max_length=20,
                    ),
                ),
                ("health_reason", models.TextField(blank=True)),
                ("ready_pods", models.PositiveIntegerField(default=0)),
                ("wanted_pods", models.PositiveIntegerField(default=0)),
                ("checked_at", models.DateTimeField(null=True)),
                ("checked_generation", models.PositiveIntegerField(default=0)),
                ("check_due_at", models.DateTimeField(db_index=True, null=True)),
            ],
            options={
                "verbose_name_plural": "service statuses",
            },
        ),
        migrations.AddField(
            model_name="service",
            name="applied_revision",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="configs.revision"
            ),
        ),
        migrations.AddField(
            model_name="service",
            name="namespace",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="services", to="clusters.namespace"
            ),
        ),
        migrations.AddField(
            model_name="service",
            name="target_revision",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="configs.revision"
            ),
        ),
        migrations.AddField(
            model_name="revision",
            name="service",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="revisions", to="configs.service"
            ),
        ),
        migrations.AddConstraint(
            model_name="presetversion",
            constraint=models.UniqueConstraint(fields=("preset", "number"), name="preset_versions_are_numbered"),
        ),
        migrations.AddConstraint(
            model_name="preset",
            constraint=models.UniqueConstraint(fields=("team", "name"), name="one_preset_name_in_a_team"),
        ),
        migrations.AddConstraint(
            model_name="preset",
            constraint=models.UniqueConstraint(
                condition=models.Q(("team", None)), fields=("name",), name="one_shared_preset_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="service",
            constraint=models.UniqueConstraint(fields=("namespace", "name"), name="one_service_name_in_a_namespace"),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(fields=("service", "number"), name="revisions_are_numbered"),
        ),
    ]
