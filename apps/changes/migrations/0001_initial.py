import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("clusters", "0001_initial"),
        ("configs", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Item",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=63)),
                (
                    "action",
                    models.CharField(
                        choices=[("create", "Create"), ("update", "Update"), ("delete", "Delete"), ("none", "None")],
                        max_length=10,
                    ),
                ),
                ("keep_objects", models.BooleanField(default=False)),
                (
                    "set_name",
                    models.CharField(blank=True, help_text="The set that it joins, or is pruned from.", max_length=63),
                ),
                ("is_hotfix", models.BooleanField(default=False, help_text="It adopts drift.")),
                ("base_generation", models.PositiveIntegerField()),
                ("recreates", models.JSONField(default=list)),
                (
                    "takes_over",
                    models.JSONField(
                        default=dict, help_text="Others' objects that it imports, with their planned state."
                    ),
                ),
                ("digest", models.CharField(db_index=True, max_length=64)),
                ("diff", models.TextField(blank=True)),
                ("document_diff", models.TextField(blank=True)),
                ("summary", models.JSONField(default=list)),
                ("restarts", models.BooleanField(default=False)),
                ("warnings", models.JSONField(default=list)),
                ("dry_run", models.CharField(choices=[("passed", "passed"), ("skipped", "skipped")], max_length=10)),
                ("verification_policy", models.JSONField(null=True)),
                (
                    "stage",
                    models.PositiveIntegerField(
                        default=0, help_text="In waves, a stage starts when the earlier ones are done."
                    ),
                ),
                ("is_paced", models.BooleanField(default=False, help_text="It counts against its change's wave size.")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("approved", "Approved"),
                            ("applying", "Applying"),
                            ("applied", "Applied"),
                            ("failed", "Failed"),
                            ("rejected", "Rejected"),
                            ("withdrawn", "Withdrawn"),
                            ("superseded", "Superseded"),
                            ("aborted", "Aborted"),
                        ],
                        db_index=True,
                        max_length=20,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("waiting_for", models.TextField(blank=True)),
                ("generation", models.PositiveIntegerField(null=True)),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("healthy", "Healthy"),
                            ("inconclusive", "Inconclusive"),
                            ("unhealthy", "Unhealthy"),
                            ("rolled_back", "Rolled Back"),
                        ],
                        max_length=20,
                    ),
                ),
                ("awaits_outcome", models.BooleanField(db_index=True, default=False)),
                (
                    "verdict",
                    models.CharField(
                        blank=True,
                        choices=[("passed", "Passed"), ("failed", "Failed"), ("inconclusive", "Inconclusive")],
                        max_length=20,
                    ),
                ),
                (
                    "stopped_waves",
                    models.BooleanField(
                        default=False, help_text="Its failure has stopped the rest, which it does once."
                    ),
                ),
                (
                    "base_revision",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="configs.revision"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("title", models.CharField(max_length=200)),
                ("source_url", models.CharField(blank=True, max_length=2000)),
                ("request", models.JSONField(help_text="What was asked for, so that it can be planned again.")),
                ("digest", models.CharField(db_index=True, max_length=64)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("approved", "Approved"),
                            ("applying", "Applying"),
                            ("applied", "Applied"),
                            ("failed", "Failed"),
                            ("rejected", "Rejected"),
                            ("withdrawn", "Withdrawn"),
                            ("superseded", "Superseded"),
                            ("aborted", "Aborted"),
                        ],
                        db_index=True,
                        default="pending",
                        max_length=20,
                    ),
                ),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("healthy", "Healthy"),
                            ("inconclusive", "Inconclusive"),
                            ("unhealthy", "Unhealthy"),
                            ("rolled_back", "Rolled Back"),
                        ],
                        max_length=20,
                    ),
                ),
                ("not_before", models.DateTimeField(null=True)),
                (
                    "held",
                    models.BooleanField(
                        default=False, help_text="It was open in a restored backup, and may have ended since."
                    ),
                ),
                (
                    "wave_size",
                    models.PositiveIntegerField(
                        help_text="How many may roll at once. None: it has no waves.", null=True
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "authors",
                    models.ManyToManyField(
                        help_text="All who wrote or edited it: none may approve.",
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Comment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField()),
                ("at", models.DateTimeField(auto_now_add=True)),
                (
                    "change",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="comments", to="changes.change"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Gate",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("approvals_required", models.PositiveSmallIntegerField()),
                ("opened_at", models.DateTimeField(null=True)),
                (
                    "quorum_waived",
                    models.BooleanField(default=False, help_text="A rollback that needs no new approval."),
                ),
                ("paused_at", models.DateTimeField(null=True)),
                ("emergency_reason", models.TextField(blank=True)),
                (
                    "change",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="gates", to="changes.change"
                    ),
                ),
                (
                    "emergency_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "emergency_reviewed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "environment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="clusters.environment"
                    ),
                ),
                (
                    "paused_by",
                    models.ForeignKey(
                        help_text="None where a failure stopped it.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "second_team",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.team"
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="accounts.team"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Verification",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="verification",
                        serialize=False,
                        to="changes.item",
                    ),
                ),
                ("landed_at", models.DateTimeField()),
                ("degraded_since", models.DateTimeField(null=True)),
                ("soak_from", models.DateTimeField(null=True)),
                ("soak_until", models.DateTimeField(null=True)),
                ("due_at", models.DateTimeField(db_index=True, help_text="When to ask Prometheus next.", null=True)),
                (
                    "claimed_until",
                    models.DateTimeField(help_text="Until then, a task is expected to be asking.", null=True),
                ),
                (
                    "failed_looks",
                    models.PositiveSmallIntegerField(default=0, help_text="Of those after the soak's end."),
                ),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "cut_short",
                    models.BooleanField(
                        default=False, help_text="It ended for a reason that says nothing of the revision."
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("evidence", models.JSONField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name="item",
            name="change",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="items", to="changes.change"
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="gate",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="items", to="changes.gate"
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="namespace",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="clusters.namespace"
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="promoted_from",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="configs.revision"
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="rendering",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="configs.rendering"
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="restores",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="configs.revision"
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="revision",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="items", to="configs.revision"
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="service",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="items", to="configs.service"
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="undoes",
            field=models.OneToOneField(
                help_text="Of an automatic rollback.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="undone_by",
                to="changes.item",
            ),
        ),
        migrations.CreateModel(
            name="PlanJob",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("request", models.JSONField()),
                ("dry_run", models.BooleanField()),
                (
                    "state",
                    models.CharField(
                        choices=[("planning", "Planning"), ("done", "Done"), ("failed", "Failed")],
                        default="planning",
                        max_length=20,
                    ),
                ),
                ("due_at", models.DateTimeField(db_index=True, null=True)),
                (
                    "attempt",
                    models.PositiveSmallIntegerField(
                        default=0, help_text="Only the latest attempt's worker may write."
                    ),
                ),
                (
                    "step",
                    models.CharField(
                        choices=[
                            ("queued", "Waiting for a worker"),
                            ("reading", "Reading the documents"),
                            ("rendering", "Rendering the services"),
                            ("dry_run", "Asking the clusters for a dry run"),
                            ("storing", "Storing the result"),
                        ],
                        default="queued",
                        max_length=20,
                    ),
                ),
                ("done", models.PositiveIntegerField(default=0)),
                ("total", models.PositiveIntegerField(default=0)),
                (
                    "status",
                    models.PositiveSmallIntegerField(
                        help_text="What a caller who had waited would have got.", null=True
                    ),
                ),
                (
                    "plan",
                    models.JSONField(
                        help_text="For a job that made no change: the plan, as the API shows it.", null=True
                    ),
                ),
                ("error", models.JSONField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "amends",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="changes.change"
                    ),
                ),
                (
                    "change",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="changes.change"
                    ),
                ),
                (
                    "token",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="accounts.apitoken"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PresetEdit",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(db_index=True, max_length=64)),
                ("diff", models.TextField()),
                ("published", models.BooleanField(default=False)),
                (
                    "base",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="configs.presetversion",
                    ),
                ),
                (
                    "change",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="preset_edits", to="changes.change"
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="configs.presetversion"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Approval",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64)),
                ("at", models.DateTimeField()),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "gate",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="approvals", to="changes.gate"
                    ),
                ),
            ],
            options={
                "ordering": ["at", "id"],
                "constraints": [models.UniqueConstraint(fields=("gate", "user"), name="one_approval_each")],
            },
        ),
        migrations.CreateModel(
            name="IdempotencyKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=200)),
                ("request_digest", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "change",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="changes.change"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("user", "key"), name="one_use_of_a_key")],
            },
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["namespace", "name"], name="changes_ite_namespa_f912aa_idx"),
        ),
    ]
