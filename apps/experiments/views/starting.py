"""The pages that start a run."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from apps.accounts.access import SignedInRequest, fetch
from apps.datasets.models import Dataset
from apps.datasets.summary import summarise
from apps.experiments.bundle import repeat_run
from apps.experiments.creation import create_run
from apps.experiments.experiment import Experiment, experiment_of, kinds
from apps.experiments.kinds.restoration.plan import RestorationExperiment
from apps.experiments.models import BULKY_FIELDS, Run
from apps.jobs import lifecycle
from workers.errors import InputError
from workers.evaluation.results import fates_in_words


def choose_dataset(request: HttpRequest) -> HttpResponse:
    datasets = Dataset.objects.editable_by(request.user).exclude(medium="")
    if len(datasets) == 1:
        return redirect("new-run", datasets[0].pk)
    return render(request, "experiments/choose_dataset.html", {"datasets": datasets})


def new_run(request: SignedInRequest, pk: int) -> HttpResponse:
    """The address may give `kind`, and initial values for any of its options."""
    dataset = fetch(request, Dataset.objects.all(), pk, to_change=True)
    offered = {kind: experiment for kind, experiment in kinds().items() if dataset.medium in experiment.media}
    if not offered:
        messages.error(request, "Add some clips before starting a run.")
        return redirect(dataset)
    experiment = offered.get(request.GET.get("kind", "")) or likeliest(list(offered.values()), dataset)
    titles = {kind: other.title for kind, other in offered.items()}
    return options_page(request, dataset, experiment, request.GET.dict(), titles=titles)


def likeliest(offered: list[type[Experiment]], dataset: Dataset) -> type[Experiment]:
    """Without two classes to tell apart, motion is there to be restored."""
    restorable = RestorationExperiment in offered and len(summarise(dataset).classes) < 2
    return RestorationExperiment if restorable else offered[0]


def clone(request: SignedInRequest, pk: int) -> HttpResponse:
    run = fetch(request, Run.objects.defer(*BULKY_FIELDS), pk, to_change=True)
    asked = experiment_of(run).options_as_asked()
    return options_page(request, run.dataset, kinds()[run.kind], asked, cloned=run)


def options_page(
    request: SignedInRequest,
    dataset: Dataset,
    experiment: type[Experiment],
    initial: dict[str, Any],
    **context: Any,
) -> HttpResponse:
    form = experiment.options_form(dataset, request.POST or None, initial=initial)
    if form.is_valid():
        try:
            run = create_run(
                request.user, dataset, experiment.kind, form.values(), request.POST.get("run_name", "")
            )
        except InputError as error:
            form.add_error(None, str(error))
        else:
            lifecycle.start(run)
            return redirect(run)
    context |= {"dataset": dataset, "form": form, "kind": experiment.kind, "question": experiment.question}
    context |= {
        "set_aside": fates_in_words(experiment.set_aside(dataset)),
        "clip_count": summarise(dataset).clips,
    }
    return render(request, "experiments/new_run.html", context)


@require_POST
def repeat(request: SignedInRequest, pk: int) -> HttpResponse:
    dataset = fetch(request, Dataset.objects.all(), pk)
    try:
        if (bundle := request.FILES.get("bundle")) is None:
            raise InputError("Choose a bundle.json to repeat.")
        run = repeat_run(request.user, dataset, bundle)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("new-run", pk)
    lifecycle.start(run)
    return redirect(run)
