from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("experiments", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="run",
            name="inputs",
            field=models.JSONField(
                blank=True,
                default=dict,
                help_text="Whatever else its kind took from the dataset at the start.",
            ),
        ),
    ]
