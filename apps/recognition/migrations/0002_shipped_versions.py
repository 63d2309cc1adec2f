from typing import Any

from django.db import migrations, models


def mark_shipped(apps: Any, schema_editor: Any) -> None:
    versions = apps.get_model("recognition", "ModelVersion").objects
    versions.filter(model__starter=True, number=1).update(shipped=True)


class Migration(migrations.Migration):
    dependencies = [("recognition", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="modelversion",
            name="shipped",
            field=models.BooleanField(default=False, help_text="It came with a release."),
        ),
        migrations.RunPython(mark_shipped, migrations.RunPython.noop),
    ]
