import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("datasets", "0001_initial"),
        ("jobs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "job_ptr",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        parent_link=True,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="jobs.job",
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("score", models.FloatField(blank=True, help_text="The headline figure.", null=True)),
                ("headline", models.CharField(blank=True, help_text="That figure in words.", max_length=200)),
                ("options", models.JSONField(default=dict)),
                (
                    "summary",
                    models.JSONField(blank=True, default=dict, help_text="The main figures of the result."),
                ),
                ("versions", models.JSONField(blank=True, default=dict)),
                (
                    "clips",
                    models.JSONField(
                        default=list, help_text="The clips, labels and fields as they were at the start."
                    ),
                ),
                (
                    "inputs",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text="Whatever else its kind took from the dataset at the start.",
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="datasets.dataset",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
                "abstract": False,
            },
            bases=("jobs.job",),
        ),
    ]
