from django.contrib import admin
from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from apps.accounts.sharing import share_view
from apps.datasets.api import ClipViewSet, CorrectionViewSet, DatasetViewSet, UploadViewSet
from apps.datasets.models import Dataset
from apps.experiments.api import KindViewSet, RunViewSet
from apps.experiments.performances.api import DepositViewSet, PerformanceViewSet
from apps.jobs.health import healthz, queues
from apps.recognition.api import PredictionViewSet, TrainedModelViewSet, TrainingViewSet
from apps.recognition.library.api import LibraryViewSet
from apps.recognition.models import TrainedModel
from apps.search.api import SearchViewSet
from dancesite.api import Router

api = Router()
api.register("datasets", DatasetViewSet, "api-dataset")
api.register("uploads", UploadViewSet, "api-upload")
api.register("clips", ClipViewSet, "api-clip")
api.register("clips", DepositViewSet, "api-deposit")
api.register("corrections", CorrectionViewSet, "api-correction")
api.register("kinds", KindViewSet, "api-kind")
api.register("runs", RunViewSet, "api-run")
api.register("runs", PerformanceViewSet, "api-performance")
api.register("searches", SearchViewSet, "api-search")
api.register("trainings", TrainingViewSet, "api-training")
api.register("models", TrainedModelViewSet, "api-model")
api.register("predictions", PredictionViewSet, "api-prediction")
api.register("libraries", LibraryViewSet, "api-library")

urlpatterns = [
    path("", include("apps.accounts.urls")),
    path("", include("apps.datasets.urls")),
    path("", include("apps.experiments.urls")),
    path("", include("apps.search.urls")),
    path("", include("apps.recognition.urls")),
    path("", include("apps.feedback.urls")),
    path("datasets/<int:pk>/share/", share_view, {"model": Dataset, "back": "dataset-settings"}),
    path("models/<int:pk>/share/", share_view, {"model": TrainedModel, "back": "model"}),
    path("admin/", admin.site.urls),
    path("api/v1/", include(api.urls)),
    path("api/v1/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/v1/docs/", SpectacularSwaggerSplitView.as_view(), name="api-docs"),
    path("queues/", queues, name="queues"),
    path("healthz", healthz),
]
