import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("jobs", "0001_initial"),
        ("recognition", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Feedback",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "event",
                    models.UUIDField(
                        help_text="Made by the sender, so that a repeat is recognised.", unique=True
                    ),
                ),
                ("listener", models.UUIDField(db_index=True)),
                ("device", models.CharField(max_length=20)),
                (
                    "day",
                    models.DateField(help_text="When it was heard, which may be long before it arrived."),
                ),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("answered", "Answered"),
                            ("abstained", "Abstained"),
                            ("no_music", "No music"),
                            ("recording_error", "Recording error"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "guess",
                    models.CharField(blank=True, help_text="Even when the model abstained.", max_length=200),
                ),
                ("confidence", models.FloatField(default=0)),
                (
                    "verdict",
                    models.CharField(
                        blank=True,
                        choices=[("right", "Right"), ("wrong", "Wrong"), ("none", "None of these")],
                        max_length=10,
                    ),
                ),
                (
                    "label",
                    models.CharField(blank=True, help_text="What the listener says it was.", max_length=200),
                ),
                (
                    "review",
                    models.CharField(
                        choices=[("waiting", "Waiting"), ("accepted", "Accepted"), ("rejected", "Rejected")],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("reviewed_label", models.CharField(blank=True, max_length=200)),
                ("recording_until", models.DateTimeField(blank=True, db_index=True, null=True)),
                (
                    "fingerprint",
                    models.CharField(
                        blank=True, db_index=True, help_text="Duplicates share it.", max_length=32
                    ),
                ),
                ("features", models.BinaryField(default=b"")),
                (
                    "sender",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="feedback",
                        to="recognition.modelversion",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "feedback",
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "action",
                    models.UUIDField(
                        db_index=True, help_text="Shared by the decisions that one undo takes back."
                    ),
                ),
                (
                    "review",
                    models.CharField(
                        choices=[("waiting", "Waiting"), ("accepted", "Accepted"), ("rejected", "Rejected")],
                        max_length=10,
                    ),
                ),
                ("label", models.CharField(blank=True, max_length=200)),
                ("undone", models.BooleanField(default=False)),
                ("made_at", models.DateTimeField(auto_now_add=True)),
                (
                    "reviewer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "feedback",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="decisions",
                        to="feedback.feedback",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Retraining",
            fields=[
                (
                    "job_ptr",
                    models.OneToOneField(
                        auto_created=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        parent_link=True,
                        primary_key=True,
                        serialize=False,
                        to="jobs.job",
                    ),
                ),
                (
                    "feedback_only",
                    models.BooleanField(
                        default=False,
                        help_text="The paper's comparison: learn from feedback alone. It is never promoted.",
                    ),
                ),
                (
                    "challenger",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="retraining",
                        to="recognition.modelversion",
                    ),
                ),
                (
                    "champion",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="recognition.modelversion",
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="retrainings",
                        to="recognition.trainedmodel",
                    ),
                ),
                (
                    "root",
                    models.ForeignKey(
                        help_text="The champion before any feedback. Starting from it, no feedback is learnt twice.",
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="recognition.modelversion",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
            bases=("jobs.job",),
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "labeller",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="recognition.trainedmodel",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("model", "labeller"), name="assigned_once")],
            },
        ),
    ]
