"""Modelward's own state and settings, and a backup."""

from django.http import FileResponse, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from apps.dashboard.base import PageRequest
from apps.operations.backups import backup_for_download
from apps.operations.system import system_for


@require_safe
def system(request: PageRequest) -> HttpResponse:
    return render(request, "operations/system.html", {"system": system_for(request.user)})


@require_POST
@never_cache
def backup(request: PageRequest) -> FileResponse:
    name, file = backup_for_download(actor=request.user)
    return FileResponse(file, as_attachment=True, filename=name)


urlpatterns = [path("system/", system, name="system"), path("system/backup/", backup, name="system-backup")]
