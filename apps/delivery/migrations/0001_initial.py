import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("clusters", "0001_initial"),
        ("configs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "service",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="delivery",
                        serialize=False,
                        to="configs.service",
                    ),
                ),
                ("due_at", models.DateTimeField(db_index=True, null=True)),
                ("requests", models.PositiveIntegerField(default=0)),
                ("revert_requested", models.BooleanField(default=False)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("gave_up", models.BooleanField(default=False)),
                (
                    "held",
                    models.BooleanField(
                        db_index=True, default=False, help_text="The cluster may be newer, as after a restore."
                    ),
                ),
                ("lease", models.CharField(blank=True, db_index=True, max_length=32)),
                ("lease_expires_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
            ],
            options={
                "verbose_name_plural": "deliveries",
            },
        ),
        migrations.CreateModel(
            name="InventoryEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=63)),
                ("name", models.CharField(max_length=253)),
                ("uid", models.CharField(blank=True, max_length=64)),
                (
                    "fingerprint",
                    models.CharField(
                        blank=True, help_text="Of the last live object found free of drift.", max_length=64
                    ),
                ),
                (
                    "last_drift",
                    models.JSONField(help_text="The last state that had drifted, and its differences.", null=True),
                ),
                (
                    "namespace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="clusters.namespace"
                    ),
                ),
                (
                    "service",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="inventory", to="configs.service"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "inventory entries",
                "constraints": [
                    models.UniqueConstraint(fields=("namespace", "kind", "name"), name="one_owner_for_an_object")
                ],
            },
        ),
    ]
