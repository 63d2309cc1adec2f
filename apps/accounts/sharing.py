"""Giving other users a role on a dataset or a model, from its page or the API."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.access import GuardedViewSet, fetch, require_owner
from apps.accounts.models import Shared
from workers.errors import InputError


class RoleSerializer(serializers.Serializer):
    user = serializers.CharField(max_length=150)
    role = serializers.ChoiceField(["viewer", "editor", "none"])


@transaction.atomic
def share(shared: Shared, user: str, role: str) -> None:
    found = User.objects.filter(username=user).first() or User.objects.filter(username__iexact=user).first()
    if found is None:
        raise InputError(f"There is no user called “{user}”; an administrator can add them.")
    if found.pk == shared.owner_id:
        raise InputError("The owner can already do everything.")
    for name, holders in (("viewer", shared.viewers), ("editor", shared.editors)):
        (holders.add if name == role else holders.remove)(found)


@require_POST
def share_view(request: HttpRequest, model: Any, back: str, pk: int) -> HttpResponse:
    shared = fetch(request, model.objects.all(), pk)
    require_owner(request, shared)
    given = RoleSerializer(data=request.POST)
    try:
        if not given.is_valid():
            raise InputError("Give a user's name and a role.")
        share(shared, **given.validated_data)
    except InputError as error:
        messages.error(request, str(error))
    return redirect(back, pk)


class SharedViewSet(GuardedViewSet):
    """Editors change the contents. Renaming, sharing and deleting are the owner's."""

    def perform_destroy(self, shared: Any) -> None:
        require_owner(self.request, shared)
        shared.delete()

    @extend_schema(request=RoleSerializer, responses=RoleSerializer(many=True))
    @action(detail=True, methods=["post"], pagination_class=None, filter_backends=[])
    def share(self, request: Request, pk: str) -> Response:
        """Make a user a viewer, an editor or neither. Returns everyone's roles."""
        shared = self.get_object()
        require_owner(request, shared)
        share(shared, **self.validated(RoleSerializer))
        return Response([{"user": user, "role": role} for user, role in shared.roles()])
