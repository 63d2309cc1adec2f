"""The field dashboard, a retraining's page, and the forms on the pages of models and predictions."""

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from apps.accounts.access import SignedInRequest, fetch, require_owner
from apps.accounts.sign_in import sign_in_path
from apps.feedback import labellers
from apps.feedback.field_report import field_report
from apps.feedback.forms import FieldForm, LabellerForm
from apps.feedback.models import Retraining, reviewable_models
from apps.feedback.predictions import give_verdict
from apps.feedback.retraining_report import retraining_report
from apps.feedback.workflows import copy_starter, create_retraining
from apps.jobs import lifecycle
from apps.recognition.models import TrainedModel
from apps.recognition.views.predictions import chosen_person, fetch_prediction
from dancesite.downloads import csv_bytes, download
from workers.errors import InputError


def field(request: SignedInRequest) -> HttpResponse:
    form = FieldForm(request.user, request.GET)
    if not form.is_valid():
        raise Http404 if "model" in form.errors else BadRequest
    figures = form.figures()
    report = field_report(figures, form.cleaned_data["period"])
    if "csv" in request.GET:
        header = ["By", "Name", *(column.title for column in report.tables[0].columns[1:])]
        rows = [[table.key, *row] for table in report.tables for row in table.rows]
        return download(csv_bytes([header, *rows]), "field.csv")
    context = {
        "form": form,
        "report": report if figures.total.tries else None,
        "can_review": reviewable_models(request.user).exists(),
    }
    return render(request, "feedback/field.html", context)


@require_POST
def judge_prediction(request: SignedInRequest, pk: int) -> HttpResponse:
    prediction = fetch_prediction(request, pk)
    if "label" not in request.POST:
        raise BadRequest
    person = chosen_person(request, prediction)
    page = prediction.get_absolute_url() + (f"?person={person}" if person else "")
    try:
        give_verdict(prediction, request.POST["label"], "share_recording" in request.POST, person)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(page)
    return redirect(f"{page}#feedback")


@require_POST
def retrain(request: SignedInRequest, pk: int) -> HttpResponse:
    model = fetch(request, TrainedModel.objects.all(), pk)
    try:
        job = create_retraining(request.user, model, "feedback_only" in request.POST)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(model)
    lifecycle.start(job)
    return redirect(job)


def retraining(request: SignedInRequest, pk: int) -> HttpResponse:
    jobs = Retraining.objects.select_related("model", "champion", "root", "challenger")
    job = fetch(request, jobs.defer("champion__weights", "root__weights", "challenger__weights"), pk)
    report = retraining_report(job) if job.is_done else None
    context = {"job": job, "report": report, "editable": job.model.can_edit(request.user)}
    return render(request, "feedback/retraining.html", context)


@require_POST
def copy(request: SignedInRequest, pk: int) -> HttpResponse:
    model = copy_starter(request.user, get_object_or_404(TrainedModel, pk=pk, starter=True))
    messages.success(request, "This copy is yours. It gathers its own feedback, and can learn from it.")
    return redirect(model)


@require_POST
def assign_labeller(request: SignedInRequest, pk: int) -> HttpResponse:
    model, form = fetch(request, TrainedModel.objects.all(), pk), LabellerForm(request.POST)
    require_owner(request, model)
    try:
        if not form.is_valid():
            raise InputError("Give a user name of letters, digits and @.+-_ only.")
        if "remove" in request.POST:
            labellers.unassign(model, form.cleaned_data["user"])
        elif new := labellers.assign(model, request.user, form.cleaned_data["user"]):
            link = request.build_absolute_uri(sign_in_path(new))
            messages.success(request, f"Send {new} this link, which signs them in once: {link}")
    except InputError as error:
        messages.error(request, str(error))
    return redirect(model)
