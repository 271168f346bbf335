import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("changes", "0001_initial"),
        ("clusters", "0001_initial"),
        ("configs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Census",
            fields=[
                (
                    "cluster",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="clusters.cluster",
                    ),
                ),
                ("due_at", models.DateTimeField(null=True)),
                ("unknown", models.JSONField(default=list, help_text="Pairs of namespace and name.")),
            ],
            options={
                "verbose_name_plural": "censuses",
            },
        ),
        migrations.CreateModel(
            name="Continuity",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("storage", models.JSONField(default=dict)),
                ("restored_at", models.DateTimeField(null=True)),
                (
                    "data_as_of",
                    models.DateTimeField(help_text="The last audit event that the restored data held.", null=True),
                ),
                ("cause", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                ("name", models.CharField(max_length=60, primary_key=True, serialize=False)),
                ("value", models.FloatField(default=0)),
            ],
            options={
                "verbose_name_plural": "tallies",
            },
        ),
        migrations.CreateModel(
            name="Hold",
            fields=[
                (
                    "service",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="hold",
                        serialize=False,
                        to="configs.service",
                    ),
                ),
                (
                    "finding",
                    models.CharField(
                        choices=[
                            ("unchecked", "Not compared yet"),
                            ("different", "Differs in the cluster"),
                            ("absent", "Not in the cluster"),
                            ("unmanaged", "No longer Modelward's"),
                            ("present", "Due for deletion, and still running"),
                        ],
                        default="unchecked",
                        max_length=20,
                    ),
                ),
                ("differences", models.JSONField(default=list)),
                ("problem", models.TextField(blank=True, help_text="Why the last comparison could not be made.")),
                (
                    "generation",
                    models.PositiveIntegerField(default=0, help_text="The service's, when it was compared."),
                ),
                ("due_at", models.DateTimeField(db_index=True)),
                (
                    "change",
                    models.ForeignKey(
                        help_text="It keeps the cluster's state.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="changes.change",
                    ),
                ),
            ],
            options={
                "ordering": ["service_id"],
            },
        ),
    ]
