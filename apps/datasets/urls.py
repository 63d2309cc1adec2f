from django.urls import path

from apps.datasets.models import Upload
from apps.datasets.views import clips, datasets, music
from apps.jobs.views import job_urls

urlpatterns = [
    path("datasets/", datasets.dataset_list, name="datasets"),
    path("datasets/new/", datasets.new_dataset, name="new-dataset"),
    path("datasets/<int:pk>/", datasets.dataset, name="dataset"),
    path("datasets/<int:pk>/edit-clips/", datasets.bulk_edit, name="bulk-edit"),
    path("datasets/<int:pk>/settings/", datasets.settings, name="dataset-settings"),
    path("datasets/<int:pk>/delete/", datasets.delete, name="delete-dataset"),
    path("datasets/<int:pk>/manifest.csv", datasets.manifest, name="manifest"),
    path("imports/<int:pk>/", datasets.upload, name="upload"),
    *job_urls("imports", Upload),
    path("clips/<int:pk>/", clips.clip, name="clip"),
    path("clips/<int:pk>/preview/", clips.preview, name="clip-preview"),
    path("clips/<int:pk>/motion.json", clips.motion, name="clip-motion"),
    path("clips/<int:pk>/original", clips.original, name="clip-original"),
    *music.urlpatterns,
]
