"""The pages that only music datasets have."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
