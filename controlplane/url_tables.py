"""Gathers a package's routes, so that a new page or REST resource is one new module."""

from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType

from django.urls import URLPattern, URLResolver


def routes_in(package: ModuleType) -> list[URLPattern | URLResolver]:
    """The `urlpatterns` of each module and package directly inside it."""
    members = [import_module(f"{package.__name__}.{each.name}") for each in iter_modules(package.__path__)]
    return [route for member in members for route in getattr(member, "urlpatterns", [])]
