"""Answering questions about files, and correcting clips."""

from collections.abc import Sequence
from itertools import chain

from django.contrib import messages
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from apps.accounts.access import fetch
from apps.datasets.correcting import Changes, draft_correction, waiting_for
from apps.datasets.correction_forms import JointsForm, RateForm, ReadingForm, RestoreForm, SpanForm
from apps.datasets.models import Correction, Dataset
from apps.datasets.views.clips import fetch_motion
from apps.jobs import lifecycle
from workers.errors import InputError


def start(
    request: HttpRequest, dataset: Dataset, clips: Sequence[int], changes: Changes, remember: bool = False
) -> None:
    try:
        lifecycle.start(draft_correction(request.user, dataset, clips, changes, remember))
    except InputError as error:
        messages.error(request, str(error))


def report_errors(request: HttpRequest, form: Form) -> None:
    messages.error(request, " ".join(map(str, chain(*form.errors.values()))))


@require_POST
def correct(
    request: HttpRequest, pk: int, form_class: type[ReadingForm | RestoreForm | SpanForm]
) -> HttpResponse:
    clip = fetch_motion(request, pk)
    form = form_class(request.POST, clip)
    if not form.is_valid():
        report_errors(request, form)
    elif changes := form.changes():
        start(request, clip.dataset, [pk], changes)
    return redirect(clip)


@require_POST
def undo(request: HttpRequest, pk: int) -> HttpResponse:
    """Withdraw the trim, the spans marked missing or the restoration."""
    clip = fetch_motion(request, pk)
    withdrawn = {name: None for name in ("trim", "missing", "restore_seconds") if name in request.POST}
    start(request, clip.dataset, [pk], withdrawn)
    return redirect(clip)


def name_joints(request: HttpRequest, pk: int) -> HttpResponse:
    clip = fetch_motion(request, pk)
    dataset, layout = clip.dataset, clip.details["layout"]
    alike = dataset.clips.with_layout(layout).values_list("pk", "questions", "corrections")
    # A layout is only a count of unnamed points, so clips that were recognised by their shape are left alone.
    others = [
        other
        for other, questions, corrections in alike
        if other != pk and ("joints" in questions or corrections.keys() & {"joint_names", "scheme"})
    ]
    form = JointsForm(request.POST or None, clip)
    if form.is_valid():
        for_all = form.cleaned_data["for_all"]
        start(request, dataset, [pk, *(others if for_all else [])], form.changes(), remember=for_all)
        return redirect(clip)
    context = {"clip": clip, "form": form, "others": len(others), "editable": dataset.can_edit(request.user)}
    return render(request, "datasets/name_joints.html", context)


@require_POST
def give_rate(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = fetch(request, Dataset.objects.all(), pk)
    form = RateForm(request.POST)
    if form.is_valid():
        changes = {"fps": form.cleaned_data["fps"]}
        clips = waiting_for(dataset, changes, form.cleaned_data["layout"])
        start(request, dataset, clips, changes, form.cleaned_data["remember"])
    else:
        report_errors(request, form)
    return redirect(dataset)


@require_POST
def forget_answers(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = fetch(request, Dataset.objects.all(), pk)
    Dataset.objects.filter(pk=pk).update(answers={})
    messages.success(request, "Later uploads will be asked about again.")
    return redirect(dataset)


def correction(request: HttpRequest, pk: int) -> HttpResponse:
    """Its progress is shown on the page of its one clip, or of its dataset."""
    job = fetch(request, Correction.objects.all(), pk)
    clips = list(job.clips.all()[:2])
    return redirect(clips[0] if len(clips) == 1 else job.dataset)
