"""What every part of the REST API shares."""

from typing import Any

from django.core.exceptions import TooManyFieldsSent, TooManyFilesSent
from rest_framework.exceptions import ValidationError
from rest_framework.pagination import PageNumberPagination
from rest_framework.response import Response
from rest_framework.routers import DefaultRouter
from rest_framework.views import exception_handler

from workers.errors import InputError


class Router(DefaultRouter):
    include_format_suffixes = False

    def __init__(self) -> None:
        super().__init__()
        self.trailing_slash = "/?"  # a redirect to add the slash would drop the body of a POST


class Pagination(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, InputError):
        error = ValidationError({"detail": str(error)})
    elif isinstance(error, RecursionError):
        error = ValidationError({"detail": "The request is nested too deeply."})
    elif isinstance(error, TooManyFilesSent | TooManyFieldsSent):
        error = ValidationError({"detail": "Send at most 100 files in one request, or a ZIP."})
    return exception_handler(error, context)
