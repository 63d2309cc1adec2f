from django.urls import path

from apps.jobs.views import job_urls
from apps.recognition.library import views as library
from apps.recognition.models import Prediction, Training
from apps.recognition.views import listen_page, listening, models, operating_points, predictions, proposals

urlpatterns = [
    path("models/", models.model_list, name="models"),
    path("models/upload/", models.upload, name="upload-model"),
    path("models/<int:pk>/", models.model, name="model"),
    path("models/<int:pk>/delete/", models.delete, name="delete-model"),
    path("versions/<int:pk>/promote/", models.promote, name="promote-version"),
    path("versions/<int:pk>/download/", models.download_version, name="download-version"),
    path("runs/<int:pk>/train/", models.train, name="train-model"),
    path("runs/<int:pk>/operating-point/", operating_points.choose_point, name="operating-point"),
    path("versions/<int:pk>/threshold/", operating_points.choose_threshold, name="version-threshold"),
    path("models/<int:pk>/publish/", models.publish, name="publish-model"),
    path("models/<int:pk>/qr.svg", models.qr_code, name="model-qr"),
    path("listen/", listen_page.page, name="listen"),
    path("listen/<slug:token>/", listen_page.public_page, name="public-listen"),
    path("listen/worker.js", listen_page.worker, name="listen-worker"),
    path("listen/manifest.json", listen_page.manifest, name="listen-manifest"),
    path("listen/<slug:token>/manifest.json", listen_page.manifest, name="public-listen-manifest"),
    path("api/v1/listen/", listening.Listen.as_view(), name="api-listen"),
    path("api/v1/listen/<slug:token>/", listening.PublicListen.as_view(), name="api-public-listen"),
    path("trainings/<int:pk>/", models.training, name="training"),
    *job_urls("trainings", Training),
    path("classify/", predictions.classify, name="classify"),
    path("classify/<int:pk>/", predictions.prediction, name="prediction"),
    path("classify/<int:pk>/motion.json", predictions.motion, name="prediction-motion"),
    path("classify/<int:pk>/original", predictions.original, name="prediction-original"),
    path("classify/<int:pk>/delete/", predictions.delete, name="delete-prediction"),
    path("classify/<int:pk>/tracks.csv", predictions.tracks, {"form": "csv"}, name="tracks-csv"),
    path("classify/<int:pk>/tracks.cue", predictions.tracks, {"form": "cue"}, name="tracks-cue"),
    *library.urlpatterns,
    *job_urls("classify", Prediction),
    *proposals.urlpatterns,
]
