import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Worker",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=300, unique=True)),
                ("queues", models.JSONField(default=list)),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=40)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        db_index=True,
                        default="draft",
                        max_length=10,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("activity", models.CharField(blank=True, max_length=200)),
                ("progress", models.FloatField(default=0)),
                (
                    "stage_from",
                    models.FloatField(default=0, help_text="The progress at the start of the current stage."),
                ),
                ("stage_until", models.FloatField(default=0, help_text="The progress at its end.")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("started_at", models.DateTimeField(blank=True, null=True)),
                ("stage_started_at", models.DateTimeField(blank=True, null=True)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                (
                    "attended_at",
                    models.DateTimeField(
                        blank=True,
                        help_text="When the command that works on it, in place of the queue, last spoke.",
                        null=True,
                    ),
                ),
                (
                    "result",
                    models.JSONField(
                        blank=True, default=dict, help_text="While it runs, a preview of the result."
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Step",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("stage", models.PositiveIntegerField()),
                ("position", models.PositiveIntegerField()),
                (
                    "queue",
                    models.CharField(choices=[("compute", "Compute"), ("imports", "Imports")], max_length=10),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("waiting", "Waiting"), ("claimed", "Claimed"), ("done", "Done")],
                        db_index=True,
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("claim", models.UUIDField(blank=True, null=True)),
                ("worker", models.CharField(blank=True, max_length=300)),
                (
                    "touched_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now,
                        help_text="When it was sent, or its last heartbeat.",
                    ),
                ),
                ("progress", models.FloatField(default=0)),
                ("action", models.CharField(blank=True, max_length=100)),
                ("arguments", models.JSONField(blank=True, default=dict)),
                ("result", models.JSONField(blank=True, null=True)),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="steps", to="jobs.job"
                    ),
                ),
            ],
            options={
                "ordering": ["job_id", "stage", "position"],
                "constraints": [
                    models.UniqueConstraint(fields=("job", "stage", "position"), name="one_step_per_position")
                ],
            },
        ),
    ]
