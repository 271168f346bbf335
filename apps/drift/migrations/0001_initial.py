import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("clusters", "0001_initial"),
        ("configs", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="WatchLease",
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
                ("holder", models.CharField(max_length=100)),
                ("expires_at", models.DateTimeField()),
                (
                    "versions",
                    models.JSONField(
                        default=list, help_text="Kind, namespace or null, and version of each watch's last event."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("name", models.CharField(max_length=100, primary_key=True, serialize=False)),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Healing",
            fields=[
                (
                    "service",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="healing",
                        serialize=False,
                        to="configs.service",
                    ),
                ),
                ("held_until", models.DateTimeField(null=True)),
                ("streak", models.PositiveIntegerField(default=0)),
                ("paths", models.JSONField(default=list, help_text="What the last heal put back.")),
                ("last_healed_at", models.DateTimeField(null=True)),
                ("stopped_reason", models.TextField(blank=True)),
                (
                    "held_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DriftEpisode",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("generation", models.PositiveIntegerField()),
                ("differences", models.JSONField()),
                ("started_at", models.DateTimeField()),
                (
                    "answer",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("reverted", "Reverted"),
                            ("healed", "Healed"),
                            ("new_revision", "New Revision"),
                            ("undone", "Undone in the cluster"),
                        ],
                        help_text="The revert that was asked for.",
                        max_length=20,
                    ),
                ),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "ending",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("reverted", "Reverted"),
                            ("healed", "Healed"),
                            ("new_revision", "New Revision"),
                            ("undone", "Undone in the cluster"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "service",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="drift_episodes", to="configs.service"
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("ended_at", None)), fields=("service",), name="one_open_episode"
                    )
                ],
            },
        ),
    ]
