from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.admin import GroupAdmin, UserAdmin
from django.contrib.auth.models import Group, User
from django.db.models import ManyToManyField, QuerySet
from django.http import HttpRequest
from rest_framework.authtoken.admin import TokenProxy  # type: ignore[attr-defined]  # and registers it

from apps.accounts.models import ApiToken
from apps.accounts.sign_in import sign_in_path

admin.site.site_header = admin.site.site_title = "Dancesite admin"
admin.site.unregister(TokenProxy)  # its table is empty: see `ApiToken`
admin.site.unregister([Group, User])
admin.site.register(Group, GroupAdmin, filter_horizontal=[])  # that widget fails screen readers


@admin.register(User)
class AccountAdmin(UserAdmin):
    filter_horizontal = []
    readonly_fields = ["last_login", "date_joined"]
    actions = ["show_sign_in_links"]

    @admin.action(description="Make sign-in links for the selected users", permissions=["impersonate"])
    def show_sign_in_links(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users:
            self.message_user(request, f"{user}: {request.build_absolute_uri(sign_in_path(user))}")

    def has_impersonate_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser


@admin.register(ApiToken)
class ApiTokenAdmin(admin.ModelAdmin):
    """For withdrawing a token. Each user sees and renews their own under Account."""

    list_display = ["__str__", "user"]
    list_select_related = ["user"]
    fields = ["user"]
    readonly_fields = ["user"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def get_queryset(self, request: HttpRequest) -> QuerySet[ApiToken]:
        tokens = super().get_queryset(request)
        return tokens if request.user.is_superuser else tokens.filter(user=request.user.pk)


class EditsOnlyForm(forms.ModelForm):
    """Saves only what was changed on the page, so that a stale page undoes nothing saved since."""

    def clean(self) -> dict[str, Any]:
        cleaned = super().clean() or {}
        if self.instance.pk is None:
            return cleaned
        return {name: value for name, value in cleaned.items() if name in self.changed_data}


class GuardedAdmin(admin.ModelAdmin):
    """Shows staff only what they may edit elsewhere. Superusers see everything."""

    form = EditsOnlyForm

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        return super().formfield_for_dbfield(db_field, request, show_hidden_initial=True, **kwargs)

    def get_queryset(self, request: HttpRequest) -> Any:
        objects: Any = super().get_queryset(request)
        return objects if request.user.is_superuser else objects.editable_by(request.user)


class SharedAdmin(GuardedAdmin):
    formfield_overrides = {ManyToManyField: {"widget": forms.CheckboxSelectMultiple}}

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        fields = list(super().get_readonly_fields(request, obj))
        return fields if self.owns(request, obj) else [*fields, "owner", "viewers", "editors"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request, obj) and self.owns(request, obj)

    def owns(self, request: HttpRequest, obj: Any) -> bool:
        return obj is None or request.user.is_superuser or obj.owner_id == request.user.pk
