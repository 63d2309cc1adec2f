from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from apps.accounts.access import SignedInRequest
from apps.datasets.models import Dataset
from apps.datasets.summary import summarise
from apps.experiments.demo import Demo
from apps.experiments.experiment import experiment_of, kind_titles
from apps.experiments.models import BULKY_FIELDS, Run
from apps.jobs import lifecycle
from apps.jobs.models import Job, Status


def dashboard(request: HttpRequest) -> HttpResponse:
    datasets = Dataset.objects.visible_to(request.user).select_related("owner")
    runs = Run.objects.visible_to(request.user).select_related("dataset")
    recent = list(runs.defer(*BULKY_FIELDS)[:10])
    latest = runs.filter(status=Status.DONE).defer(*BULKY_FIELDS).order_by("-finished_at").first()
    context = {
        "cards": [(dataset, summarise(dataset)) for dataset in datasets[:6]],
        "runs": recent,
        "kinds": kind_titles(),
        "busy": any(run.is_active for run in recent),
        "latest": latest,
        "draw_report": lambda: experiment_of(latest).report() if latest else None,
        "demo": Job.objects.visible_to(request.user).filter(kind=Demo.kind).first(),
        "can_run": Dataset.objects.editable_by(request.user).exists(),
        "has_demo": datasets.filter(synthetic=True).exists(),
    }
    return render(request, "experiments/dashboard.html", context)


@require_POST
def start_demo(request: SignedInRequest) -> HttpResponse:
    if not Job.objects.visible_to(request.user).filter(kind=Demo.kind).active().exists():
        lifecycle.start(Job.objects.create(kind=Demo.kind, owner=request.user))
    return redirect("dashboard")
