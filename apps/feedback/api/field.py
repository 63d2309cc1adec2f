from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.feedback.field import PERIODS
from apps.feedback.forms import FieldForm


class Field(APIView):
    @extend_schema(
        parameters=[OpenApiParameter("model", int), OpenApiParameter("period", enum=list(PERIODS))],
        responses=dict,
    )
    def get(self, request: Any) -> Response:
        """Counts by period, version and device, and accuracy against coverage, for models that you edit."""
        form = FieldForm(request.user, request.query_params)
        if not form.is_valid():
            raise ValidationError(form.errors)
        return Response(asdict(form.figures()))
