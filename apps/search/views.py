from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.forms import model_to_dict
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from apps.accounts.access import SignedInRequest, fetch
from apps.datasets.models import Clip, Dataset, Medium
from apps.datasets.playback import Video, playback
from apps.jobs import lifecycle
from apps.search.finding import searchable
from apps.search.models import Search
from apps.search.searching import label_matches, matches_of, search_again, start_search
from apps.search.workflows import Find
from dancesite.downloads import csv_bytes, download, stored_file
from workers.spans.span import LONGEST_LABEL, LONGEST_TIER, USUAL_TIER
from workers.steps.search import LIKELY, MOST_MATCHES

LISTED_SEARCHES, SHOWN_MATCHES = 25, 11


class SearchForm(forms.Form):
    clip = forms.ModelChoiceField(Clip.objects.none(), required=False, widget=forms.HiddenInput)
    file = forms.FileField(required=False)
    earlier = forms.ModelChoiceField(Search.objects.none(), required=False, widget=forms.HiddenInput)
    start_seconds = forms.FloatField(label="From (s)", required=False, min_value=0)
    stop_seconds = forms.FloatField(label="To (s)", required=False, min_value=0)
    dataset = forms.ModelChoiceField(
        Dataset.objects.none(), label="Look in", required=False, empty_label="All datasets"
    )
    mirrored = forms.BooleanField(label="Also find it danced to the other side", required=False)
    limit = forms.IntegerField(label="Matches", initial=SHOWN_MATCHES, min_value=1, max_value=MOST_MATCHES)
    fps = forms.FloatField(label="Frames a second", required=False, help_text="If the file does not say.")
    label = forms.CharField(required=False, max_length=LONGEST_LABEL, widget=forms.HiddenInput)
    tier = forms.CharField(required=False, max_length=LONGEST_TIER, widget=forms.HiddenInput)

    def __init__(self, request: SignedInRequest) -> None:
        given = request.GET.dict()
        initial = given | {"start_seconds": given.get("start"), "stop_seconds": given.get("stop")}
        data, files = (request.POST, request.FILES) if request.method == "POST" else (None, None)
        super().__init__(data, files, initial=initial)
        fields: Any = self.fields
        fields["clip"].queryset = Clip.objects.visible_to(request.user).filter(dataset__medium=Medium.MOTION)
        fields["earlier"].queryset = Search.objects.visible_to(request.user)
        fields["dataset"].queryset = searchable(request.user)
        if earlier := self.linked("earlier"):
            only_dataset = earlier.dataset_ids[0] if len(earlier.dataset_ids) == 1 else None
            self.initial = model_to_dict(earlier, fields) | {"earlier": earlier.pk, "dataset": only_dataset}

    def linked(self, name: str) -> Any:
        """The clip or the earlier search that a hidden field names."""
        try:
            return self.fields[name].clean(self.data.get(name, self.initial.get(name)))
        except forms.ValidationError:
            raise Http404 from None


def searches(request: SignedInRequest) -> HttpResponse:
    """The address may give a `clip`, its `start` and `stop`, and a `label` and `tier` for the matches.

    Or it names an `earlier` search, whose example and options are offered again.
    """
    form = SearchForm(request)
    if form.is_valid():
        options = form.cleaned_data
        dataset, earlier = options.pop("dataset"), options.pop("earlier")
        start = partial(search_again, earlier) if earlier else start_search
        return redirect(start(request.user, datasets=[dataset] if dataset else [], **options))
    listed = Search.objects.visible_to(request.user).select_related("clip")
    context = {
        "form": form,
        "example": form.linked("clip"),
        "earlier": form.linked("earlier"),
        "has_motion": searchable(request.user).exists(),
        "page": Paginator(listed, LISTED_SEARCHES).get_page(request.GET.get("page")),
    }
    return render(request, "search/searches.html", context)


def fetch_search(request: HttpRequest, pk: int) -> Search:
    return fetch(request, Search.objects.select_related("clip", "owner"), pk)


def search(request: SignedInRequest, pk: int) -> HttpResponse:
    """Posting to it labels the matches that are ticked."""
    search = fetch_search(request, pk)
    if request.method == "POST":
        numbers = [int(each) for each in request.POST.getlist("match") if each.isdecimal() and len(each) < 9]
        added, left_out = label_matches(
            search, numbers, request.POST.get("label", ""), request.POST.get("tier", "")
        )
        rest = f" {left_out} lay where the tier had spans already." if left_out else ""
        messages.success(request, f"Labelled {added} match{pluralize(added, 'es')}.{rest}")
        return redirect(search)
    matches = matches_of(search)
    editable = set(Dataset.objects.editable_by(request.user).values_list("pk", flat=True))
    context = {
        "search": search,
        "matches": matches,
        "likely": sum(match.is_likely for match in matches),
        "least_likely": LIKELY,
        "gone": len(search.result.get("matches", [])) - len(matches),
        "is_outdated": search.clip and search.result.get("content") != search.clip.content,
        "editable": editable,
        "can_label": any(match.clip.dataset_id in editable for match in matches),
        "tier": search.tier or USUAL_TIER,
    }
    return render(request, "search/search.html", context)


def table(request: HttpRequest, pk: int) -> HttpResponse:
    columns = ["start_seconds", "stop_seconds", "score", "mirrored"]
    rows = [
        [match.clip.dataset.name, match.clip.name, *(getattr(match, column) for column in columns)]
        for match in matches_of(fetch_search(request, pk))
    ]
    return download(csv_bytes([["dataset", "clip", *columns], *rows]), "matches.csv")


def with_file(request: HttpRequest, pk: int) -> Search:
    search = fetch_search(request, pk)
    if not (search.is_done and search.file_name):
        raise Http404
    return search


def motion(request: HttpRequest, pk: int) -> HttpResponse:
    search = with_file(request, pk)
    return playback(
        request, {search.file_name: Find(search).motion}, Video(reverse("search-file", args=[pk]))
    )


def original(request: HttpRequest, pk: int) -> HttpResponseBase:
    search = with_file(request, pk)
    return stored_file(request, search.original, search.file_name)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    lifecycle.delete(fetch_search(request, pk))
    return redirect("searches")
