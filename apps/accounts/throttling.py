from django.http import HttpRequest
from rest_framework.throttling import BaseThrottle


def client_address(request: HttpRequest) -> str | None:
    """The address that our own proxy saw. Whatever the client claims before that is ignored."""
    return BaseThrottle().get_ident(request)  # type: ignore[arg-type]
