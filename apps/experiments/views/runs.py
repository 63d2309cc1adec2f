"""The pages that show runs."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST

from apps.accounts.access import SignedInRequest, fetch
from apps.datasets.dances import label_names
from apps.datasets.models import Dataset
from apps.experiments.classification import Classification
from apps.experiments.experiment import experiment_of, kind_titles
from apps.experiments.exports import export_response, exports
from apps.experiments.filters import ORDERS, RunFilter
from apps.experiments.models import BULKY_FIELDS, Run
from apps.experiments.side_by_side import SideBySide
from apps.jobs import lifecycle
from apps.jobs.models import Status
from workers.errors import InputError
from workers.names import spoken


def fetch_run(request: HttpRequest, pk: int) -> Run:
    return fetch(request, Run.objects.select_related("dataset"), pk)


def run_list(request: HttpRequest) -> HttpResponse:
    runs = Run.objects.visible_to(request.user).select_related("dataset").defer(*BULKY_FIELDS)
    page = Paginator(RunFilter(request.GET, runs).qs, 50).get_page(request.GET.get("page"))
    context = {
        "page": page,
        "busy": any(run.is_active for run in page),
        "datasets": Dataset.objects.visible_to(request.user).values_list("pk", "name"),
        "can_run": Dataset.objects.editable_by(request.user).exists(),
        "kinds": kind_titles(),
        "orders": ORDERS,
        "statuses": [choice for choice in Status.choices if choice[0] != Status.DRAFT],
    }
    return render(request, "experiments/runs.html", context)


@gzip_page  # its plots are large, and it repeats nothing of the request by which to probe for a secret
def run(request: HttpRequest, pk: int) -> HttpResponse:
    run = fetch_run(request, pk)
    experiment = experiment_of(run)
    context = {
        "run": run,
        "title": experiment.title,
        "options": experiment.options_in_words().items(),
        "editable": run.dataset.can_edit(request.user),
    }
    if run.is_done:
        report = experiment.report()
        table_keys = {table.key for table in report.tables}  # each table offers its own downloads
        files = [name for name in exports(experiment, report) if name.partition(".")[0] not in table_keys]
        context |= {"report": report, "exports": files}
    return render(request, "experiments/run.html", context)


def live_plots(request: HttpRequest, pk: int) -> HttpResponse:
    run = fetch_run(request, pk)
    plots = experiment_of(run).live_plots() if run.is_active and run.result else ()
    return JsonResponse(
        [{"key": plot.key, "title": plot.title, "figure": plot.json} for plot in plots], safe=False
    )


def clips(request: SignedInRequest, pk: int) -> HttpResponse:
    """A classifier's test clips: its mistakes, or those in the confusion matrix's column `x` and row `y`."""
    run = fetch_run(request, pk)
    experiment = experiment_of(run)
    if not (run.is_done and isinstance(experiment, Classification) and "predictions" in run.result):
        raise Http404
    classes = {str(position): name for position, name in enumerate(run.result["classes"])}
    truth, guess = classes.get(request.GET.get("y", "")), classes.get(request.GET.get("x", ""))
    chosen = [
        prediction
        for prediction in experiment.result.predictions
        if truth in (None, prediction.label)
        and (prediction.predicted == guess if guess else prediction.predicted != prediction.label)
    ]
    page = Paginator(chosen, 8).get_page(request.GET.get("page"))
    records = [experiment.clips[prediction.position] for prediction in page]
    remaining = run.dataset.clips.in_bulk([record.id for record in records])
    names = label_names(run.dataset)
    context = {
        "run": run,
        "classes": {key: names.get(label) or spoken(label) for key, label in classes.items()},
        "truth": truth,
        "guess": guess,
        "page": page,
        "rows": [
            (each, record, remaining.get(record.id)) for each, record in zip(page, records, strict=True)
        ],
    }
    return render(
        request, "experiments/clips_panel.html" if request.htmx else "experiments/clips.html", context
    )


def export(request: HttpRequest, pk: int, name: str) -> HttpResponseBase:
    return export_response(fetch_run(request, pk), name)


def compare(request: HttpRequest) -> HttpResponse:
    try:
        compared = SideBySide(request.user, request.GET.getlist("run"))
    except InputError as error:
        messages.error(request, str(error))
        return redirect("runs")
    return render(request, "experiments/compare.html", {"compared": compared})


def compared_export(request: HttpRequest, name: str) -> HttpResponseBase:
    try:
        return SideBySide(request.user, request.GET.getlist("run")).export(name)
    except InputError as error:
        raise Http404(str(error)) from error


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    run = fetch_run(request, pk)
    lifecycle.delete(run)
    messages.success(request, f"Deleted “{run}”.")
    return redirect("runs")
