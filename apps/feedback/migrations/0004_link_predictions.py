from typing import Any
from uuid import UUID

from django.db import migrations
from django.utils.crypto import salted_hmac


def link_predictions(apps: Any, schema_editor: Any) -> None:
    """A prediction's earlier record is known by an event id made from the secret key."""
    feedback = apps.get_model("feedback", "Feedback").objects
    for pk in apps.get_model("recognition", "Prediction").objects.values_list("pk", flat=True):
        digest = salted_hmac("dancesite.feedback", f"prediction {pk}", algorithm="sha256").digest()
        feedback.filter(event=UUID(bytes=digest[:16])).update(prediction=pk)


class Migration(migrations.Migration):
    dependencies = [("feedback", "0003_feedback_prediction")]

    operations = [migrations.RunPython(link_predictions, migrations.RunPython.noop)]
