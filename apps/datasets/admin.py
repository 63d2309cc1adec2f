from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from apps.accounts.admin import EditsOnlyForm, GuardedAdmin, SharedAdmin
from apps.datasets.labelling import LABEL, MOST_FIELDS, Spellings, apply_tags, delete_clips
from apps.datasets.models import (
    Clip,
    Correction,
    Dataset,
    Edit,
    ReadingCheck,
    SongCheck,
    Span,
    Upload,
    UploadedFile,
    WaitingManifest,
)
from apps.jobs.admin import JobAdmin
from workers.names import field_name


class EditInline(admin.TabularInline):
    model = Edit
    fields = ["summary", "owner", "created_at"]
    readonly_fields = ["summary", "owner", "created_at"]
    max_num = 0


class WaitingManifestInline(admin.TabularInline):
    model = WaitingManifest
    fields = ["path", "rows"]
    readonly_fields = ["path", "rows"]
    max_num = 0


@admin.register(Dataset)
class DatasetAdmin(SharedAdmin):
    inlines = [EditInline, WaitingManifestInline]
    list_display = ["name", "medium", "owner", "created_at"]
    list_filter = ["medium", "synthetic"]
    list_select_related = ["owner"]
    search_fields = ["name"]
    readonly_fields = ["medium"]


class ClipAdminForm(EditsOnlyForm):
    def clean_fields(self) -> dict[str, str]:
        fields = self.cleaned_data["fields"] or {}
        if not (isinstance(fields, dict) and all(isinstance(value, str) for value in fields.values())):
            raise forms.ValidationError('Write the fields like {"dancer": "d04"}, with each value in quotes.')
        if len(fields) > MOST_FIELDS or not all(map(field_name, fields)):
            raise forms.ValidationError(f"Give at most {MOST_FIELDS} fields, each with a name.")
        return fields


class LabelFilter(admin.AllValuesFieldListFilter):
    def choices(self, changelist: Any) -> Any:
        return (each | {"display": each["display"] or "No label"} for each in super().choices(changelist))


@admin.register(Clip)
class ClipAdmin(GuardedAdmin):
    form = ClipAdminForm
    list_display = ["name", "dataset", "label", "seconds"]
    list_editable = ["label"]
    list_filter = [("dataset", admin.RelatedOnlyFieldListFilter), ("label", LabelFilter)]
    list_select_related = ["dataset"]
    search_fields = ["name", "path", "label"]
    readonly_fields = [
        "dataset",
        "path",
        "part",
        "seconds",
        "checksum",
        "corrections",
        "questions",
        "details",
    ]

    exclude = ["upload", "suffix", "content"]

    def get_changelist_form(self, request: HttpRequest, **kwargs: Any) -> Any:
        named = {"label": forms.TextInput({"aria-label": "Label"})}  # the list gives its inputs no <label>
        return super().get_changelist_form(request, widgets=named, **kwargs)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False  # clips come from uploads

    def save_model(self, request: HttpRequest, clip: Clip, form: Any, change: bool) -> None:
        tags = Spellings(clip.dataset, ignoring=[clip.pk]).settle(clip.fields | {LABEL: clip.label})
        clip.fields = {}
        apply_tags(clip, tags)
        clip.save()

    def delete_model(self, request: HttpRequest, clip: Clip) -> None:
        delete_clips(clip.dataset, Clip.objects.filter(pk=clip.pk))

    def delete_queryset(self, request: HttpRequest, clips: QuerySet[Clip]) -> None:
        for dataset in Dataset.objects.filter(pk__in=clips.values("dataset")):
            delete_clips(dataset, clips)


@admin.register(Span)
class SpanAdmin(GuardedAdmin):
    """Spans are drawn and moved on their clip's page."""

    list_display = ["__str__", "clip", "tier", "start_seconds", "stop_seconds", "origin", "proposed"]
    list_filter = ["origin", "proposed"]
    list_select_related = ["clip"]
    search_fields = ["label", "tier", "clip__name"]
    readonly_fields = ["clip", "tier", "start", "stop", "origin", "proposed", "confidence"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False


class UploadedFileInline(admin.TabularInline):
    model = UploadedFile
    fields = ["path", "size"]
    readonly_fields = ["path", "size"]
    max_num = 0
    can_delete = False


@admin.register(Upload)
class UploadAdmin(JobAdmin):
    list_display = [*JobAdmin.list_display, "dataset"]
    list_select_related = ["owner", "dataset"]
    inlines = [UploadedFileInline]


admin.site.register([Correction, ReadingCheck, SongCheck], JobAdmin)
