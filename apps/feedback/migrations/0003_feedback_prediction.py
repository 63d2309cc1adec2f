from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("feedback", "0002_index_by_review"), ("recognition", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="feedback",
            name="prediction",
            field=models.OneToOneField(
                blank=True,
                null=True,
                on_delete=models.SET_NULL,
                related_name="feedback",
                to="recognition.prediction",
            ),
        ),
    ]
