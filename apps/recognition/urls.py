from django.urls import path

from apps.jobs.views import job_urls
from apps.recognition.models import Prediction, Training
from apps.recognition.views import models, predictions

urlpatterns = [
    path("models/", models.model_list, name="models"),
    path("models/<int:pk>/", models.model, name="model"),
    path("models/<int:pk>/delete/", models.delete, name="delete-model"),
    path("versions/<int:pk>/promote/", models.promote, name="promote-version"),
    path("runs/<int:pk>/train/", models.train, name="train-model"),
    path("trainings/<int:pk>/", models.training, name="training"),
    *job_urls("trainings", Training),
    path("classify/", predictions.classify, name="classify"),
    path("classify/<int:pk>/", predictions.prediction, name="prediction"),
    path("classify/<int:pk>/motion.json", predictions.motion, name="prediction-motion"),
    path("classify/<int:pk>/original", predictions.original, name="prediction-original"),
    path("classify/<int:pk>/delete/", predictions.delete, name="delete-prediction"),
    *job_urls("classify", Prediction),
]
