"""Fetching an object on a user's behalf: unseen objects are 404, read-only ones refuse changes with 403."""

from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django_htmx.middleware import HtmxDetails
from rest_framework.permissions import SAFE_METHODS
from rest_framework.relations import PrimaryKeyRelatedField
from rest_framework.serializers import Serializer
from rest_framework.viewsets import GenericViewSet

from apps.accounts.models import GuardedQuerySet

M = TypeVar("M", bound=Model)


class SignedInRequest(HttpRequest):
    """What a view is given, since `LoginRequiredMiddleware` turns strangers away."""

    user: User
    htmx: HtmxDetails


def fetch(request: Any, objects: GuardedQuerySet[M], pk: int | str, *, to_change: bool = False) -> M:
    """The object, if the user may see it and, unless the request only reads, change it.

    A page that is nothing but a form passes `to_change`, so that nobody fills it in only to be refused.
    """
    found = get_object_or_404(objects.visible_to(request.user), pk=pk)
    changes = to_change or request.method not in SAFE_METHODS
    if changes and not objects.editable_by(request.user).filter(pk=pk).exists():
        raise PermissionDenied("This is shared with you to view only.")
    return found


def require_owner(request: Any, shared: Any) -> None:
    if shared.owner_id != request.user.pk:
        raise PermissionDenied("Only its owner can do that.")


class GuardedViewSet(GenericViewSet):
    """Endpoints over `queryset`, narrowed to what the user may see and change."""

    lookup_value_regex = "[0-9]{1,18}"

    def get_queryset(self) -> Any:
        objects: Any = super().get_queryset()
        return objects.visible_to(self.request.user)

    def get_object(self) -> Any:
        objects: Any = super().get_queryset()
        return fetch(self.request, objects, self.kwargs["pk"])

    def validated(self, serializer_class: type[Serializer]) -> Any:
        """The request's body, for actions whose input is not the model."""
        serializer = serializer_class(data=self.request.data, context=self.get_serializer_context())
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data


class EditableRelation(PrimaryKeyRelatedField):
    """An id inside a request body, which must name something that the user may change."""

    def get_queryset(self) -> Any:
        objects: Any = super().get_queryset()
        return objects.editable_by(self.context["request"].user)
