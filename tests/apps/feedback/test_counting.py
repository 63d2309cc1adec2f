from django.core.files.base import ContentFile

from apps.feedback.models import Feedback
from apps.feedback.uploads import give_verdict
from apps.recognition.predicting import predict
from tests.support.songs import song_file


def test_a_prediction_keeps_its_one_record_under_another_secret_key(owner, model, settings):
    """A backup is restored without the key."""
    prediction = predict(owner, ContentFile(song_file("samba"), "a.wav"), model, None)
    settings.SECRET_KEY = "another"
    give_verdict(prediction, "jive", share_recording=False)
    assert Feedback.objects.get().label == "jive"
    prediction.delete()
    assert Feedback.objects.get().label == "jive"
