import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("jobs", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Clip",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("label", models.CharField(blank=True, max_length=200)),
                (
                    "fields",
                    models.JSONField(blank=True, default=dict, help_text='Such as {"dancer": "d04"}.'),
                ),
                ("path", models.CharField(help_text="Where the file was in its upload.", max_length=1000)),
                (
                    "part",
                    models.CharField(
                        blank=True, help_text="Which clip, in a file of several.", max_length=200
                    ),
                ),
                ("checksum", models.CharField(help_text="SHA-256 of the original file.", max_length=64)),
                ("suffix", models.CharField(max_length=20)),
                (
                    "corrections",
                    models.JSONField(
                        blank=True, default=dict, help_text="What the user told us about the file."
                    ),
                ),
                (
                    "questions",
                    models.JSONField(
                        blank=True, default=list, help_text="What we still have to ask about it."
                    ),
                ),
                (
                    "content",
                    models.CharField(
                        help_text="SHA-256 of the motion or sound that was read from it.", max_length=64
                    ),
                ),
                ("seconds", models.FloatField()),
                ("details", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["name", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Dataset",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("description", models.TextField(blank=True, max_length=10000)),
                (
                    "medium",
                    models.CharField(
                        blank=True,
                        choices=[("motion", "Motion"), ("audio", "Music")],
                        help_text="Set by the first import.",
                        max_length=10,
                    ),
                ),
                ("synthetic", models.BooleanField(default=False, help_text="Generated, not recorded.")),
                (
                    "dances",
                    models.JSONField(
                        blank=True, default=dict, help_text="Names, tempos and counting hints by label."
                    ),
                ),
                (
                    "answers",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text="The rate and joint names for later files, by their layout.",
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "changed_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now,
                        editable=False,
                        help_text="When its clips last changed.",
                    ),
                ),
                (
                    "untidy",
                    models.BooleanField(
                        default=False, editable=False, help_text="It has files that no clip needs."
                    ),
                ),
                (
                    "editors",
                    models.ManyToManyField(blank=True, related_name="+", to=settings.AUTH_USER_MODEL),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "viewers",
                    models.ManyToManyField(blank=True, related_name="+", to=settings.AUTH_USER_MODEL),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Correction",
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
                ("changes", models.JSONField(help_text="Corrections to set. A null one is withdrawn.")),
                (
                    "remember",
                    models.BooleanField(
                        default=False,
                        help_text="Give the same answers to later files of the same layout that need them.",
                    ),
                ),
                ("clips", models.ManyToManyField(related_name="correction_jobs", to="datasets.clip")),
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
        migrations.AddField(
            model_name="clip",
            name="dataset",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="clips", to="datasets.dataset"
            ),
        ),
        migrations.CreateModel(
            name="Upload",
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
                (
                    "label",
                    models.CharField(blank=True, help_text="For every clip in the upload.", max_length=200),
                ),
                (
                    "fps",
                    models.FloatField(
                        blank=True, help_text="Frames a second, in place of what the files say.", null=True
                    ),
                ),
                (
                    "medium",
                    models.CharField(
                        blank=True,
                        choices=[("motion", "Motion"), ("audio", "Music")],
                        help_text="What to take from a video. Default: motion.",
                        max_length=10,
                    ),
                ),
                (
                    "local_path",
                    models.TextField(blank=True, editable=False, help_text="Set by the command line alone."),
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
        migrations.AddField(
            model_name="clip",
            name="upload",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="clips",
                to="datasets.upload",
            ),
        ),
        migrations.CreateModel(
            name="UploadedFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("path", models.CharField(max_length=1000)),
                ("stored_name", models.CharField(max_length=200)),
                ("size", models.PositiveBigIntegerField()),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="files",
                        to="datasets.upload",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddConstraint(
            model_name="dataset",
            constraint=models.UniqueConstraint(fields=("owner", "name"), name="one_dataset_per_name"),
        ),
        migrations.AddIndex(
            model_name="clip",
            index=models.Index(fields=["dataset", "name"], name="datasets_cl_dataset_5739b2_idx"),
        ),
        migrations.AddIndex(
            model_name="clip",
            index=models.Index(fields=["dataset", "label", "name"], name="datasets_cl_dataset_dc9fb1_idx"),
        ),
        migrations.AddConstraint(
            model_name="clip",
            constraint=models.UniqueConstraint(
                fields=("dataset", "checksum", "part"), name="one_clip_per_file"
            ),
        ),
    ]
