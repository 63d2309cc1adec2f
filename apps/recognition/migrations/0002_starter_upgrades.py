from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("recognition", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="trainedmodel",
            name="shipped",
            field=models.PositiveIntegerField(
                default=1, help_text="For a starter: the number of the newest version that a release brought."
            ),
        ),
    ]
